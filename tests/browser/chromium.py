import os
import shutil


def launch(playwright):
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "install Chromium (Debian: apt-get install chromium), or name it in $CHROMIUM"
    flags = ["--disable-gpu", "--disable-quic", "--disable-lcd-text"]
    return playwright.chromium.launch(executable_path=program, args=flags)
