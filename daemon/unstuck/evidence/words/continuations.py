"""The words of which a prompt that only says "go on" is made, as `gist.fold` spells them."""

import re

from . import vocabulary

# What tells an agent to go on, language by language. An underscore stands for a space.
_GO_ON = """continu(?:e|ing|ation) cont proceed resume retry try_(?:it_)?again (?:carry|press|push)_on
    onwards? go_(?:on|ahead|for_it) keep_(?:on|going|working|at_it|it_up|moving|trying|pushing|making)
    do_it do_not_(?:stop|give_up|quit) pick_(?:it_)?up finish_(?:it|up) get_on_with_it
    contin[uú](?:a|ar|ad|en|em|er|ez|ons|are|ate) sigue siga sigamos adelante prosigue prossiga segue
    procede procedi prosegui avanti poursui(?:s|vez|vre) vas-y allez-y
    weiter(?:machen)? fortfahren fortsetzen fahre?_(?:bitte_)?fort doorgaan ga_(?:maar_)?(?:door|verder)
    fortsätt fortsett fortsæt jatka kontynuuj dalej pokračuj(?:te)? folytasd continuă devam
    lanjut(?:kan)? teruskan tiếp_tục συνέχισε продолж(?:ай|айте|и|ить|аем|им) дальше
    продовж(?:уй|уйте|ити) далі تابع استمر أكمل ادامه המשך תמשיך"""
_GO_ON_JOINED = "继续|繼續|接着|接著|続けて|続行|続きを?|つづけて|進めて|계속|진행|जारी|ทำต่อ|ต่อไป"
GO_ON = re.compile(rf"\b(?:{'|'.join(_GO_ON.split()).replace('_', ' ')})\b|{_GO_ON_JOINED}")
_YES = """yes yeah yep yup y ok okay k sure go next more again alright fine good great lgtm 👍
    sí si sim oui ja tak evet да давай так"""
YES = vocabulary(_YES)
COURTESY = vocabulary(
    f"""{_YES} please pls plz thanks thank you just now then and so right sounds looks can could let lets us
    with it the your work working task from where left off stopped were we as planned
    por favor pode vale dale em frente s il te vous plaît plait stp svp per favore pure vai bitte mach mache
    einfach danke alsjeblieft tack proszę prosím lütfen et edin tolong silakan hãy đi пожалуйста спасибо
    будь ласка من فضلك بده בבקשה"""
)
# The same, for scripts that join their words.
JOINED_COURTESY = re.compile(
    r"ください|下さい|お願いします|どうぞ|して|はい|[请請]|好的?|吧|做|执行|工作|谢谢"
    r"|해 ?(?:주세요|줘)|하세요|해|네|कृपया|रखें|रखो|ครับ|ค่ะ"
)

# Beyond a person's few words, a host's nudge speaks of the work in general and of no part of it.
NOT_FINISHED = re.compile(
    r"\b(?:not|never) (?:yet |been |fully |marked |marked as ){0,3}"
    r"(?:done|finish(?:ed)?|completed?|met|achieved|reached|stop|give up|quit|ask|wait|pause)\b"
    r"|\b(?:unfinished|incomplete|unmet|(?:work|tasks?|items?|todos?) remains?|still (?:open|active))\b"
    r"|\bmake (?:more |further )?progress\b|\bwork(?:ing)? towards?\b|\bnext step\b|\bback to work\b"
    r"|\b(?:finish|complete) (?:the|your) (?:\w+ )?(?:task|job|work|goal)s?\b"
)
GENERAL = COURTESY | vocabulary(
    """a an the this that these those there here is are be been being was has have had do does did will should
    must may i my our its to toward towards on in of for at by or if when until unless while without up
    any all every everything anything whatever what which some still yet already fully further
    goal goals task tasks job objective plan step steps item items todo todos list request assignment mission
    progress action turn session thread conversation response message instruction instructions user
    current active original previous last remaining remain remains pending open outstanding stated given
    overall same best judgment judgement own autonomously independently way approach suitable
    done finish finished complete completed completion achieved reached met satisfied resolved solved
    make making take taking move moving forward keep going get doing think need needed needs
    asking waiting permission confirmation clarification input stopping otherwise elapsed time used
    automatic automatically auto automated system reminder nudge mode heartbeat"""
)

# Hosts say so when the prompt is their own.
AUTOMATIC = re.compile(
    r"[\[(<][^\])>\n]{0,30}\b(?:auto(?:matic|mated)?[ _-]?(?:continu|resum|nudge)|continuation\b)"
    r"|auto(?:matic)?[ _-]?continu(?:e|ation)[ \d#/]{0,12}:|stop hook (?:feedback|blocking)"
    r"|this session is being continued from a previous conversation"
)
