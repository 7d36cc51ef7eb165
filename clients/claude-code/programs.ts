// The ways to start unstuck, in the order to try them. `unstuck install` writes its own copy of this file.
export const PROGRAMS = [["unstuck"]];
