"""Function words, without accents, of the Latin-script languages whose words are stemmed."""

_LISTS = {
    "english": """
        a about after again all also am an and any are aren as at be because been before being both
        but by can could couldn d did didn do does doesn doing don during each for from had hadn has
        hasn have haven having he her here hers herself him himself his how i if in into is isn it
        its itself just ll m may me might more most must my myself no nor not of off on once only or
        other our ours ourselves out over re s shall she should shouldn so some such t than that the
        their theirs them themselves then there these they this those through to too until up us ve
        very was wasn we were weren what when where whether which while who whom whose why will with
        would wouldn you your yours yourself
    """,
    "german": """
        aber als also am an auch auf aus bei beim bin bis bist da damit dann das dass dein deine dem
        den denn der deren des dessen die dies diese diesem diesen dieser dieses doch du durch ein
        eine einem einen einer eines er es fur gab gibt habe haben hat hatte hatten ich ihm ihn ihr
        ihre ihrem ihren ihrer im in ins ist kann kein keine konnen man mein meine mich mir mit nach
        nicht noch nur ob oder sein seine seinem seinen seiner sich sie sind so uber um und uns
        unser unsere unter viele vom von vor wann war waren warum was weil welche welchem welchen
        welcher welches wem wen wenn wer werden wie wir wird wo wurde wurden zu zum zur
    """,
    "french": """
        a ai au aux avec avez avons c ce ces cet cette combien comment d dans de des du elle elles
        en es est et etaient etait ete etre il ils j je l la le les leur leurs lui m ma mais me mes
        moi mon n ne nos notre nous on ont ou par pas plus pour pourquoi qu quand que quel quelle
        quelles quels qui quoi s sa se ses son sont suis sur t ta te tes toi ton tu un une vos votre
        vous y
    """,
    "spanish": """
        a al como con cual cuales cuando cuantas cuantos de del donde el ella ellos en era eran es
        esa ese eso esta estan estas este esto estos estoy fue fueron ha han hay he la las le les lo
        los mas me mi mis muy no nos nosotros nuestra nuestro o para pero por porque que quien se
        ser si sin sobre son soy su sus te tu un una unas unos y ya yo
    """,
    "italian": """
        a ad agli ai al alla alle anche che chi ci come con cosa da dal dalla degli dei del dell
        della delle di dove e ed era essere gli ha hanno ho i il in io l la le lei lo loro lui ma mi
        mia mio nei nel nella noi non nostra nostro o per perche piu qual quale quando quanti quanto
        quella quello questa questo se si sono su sua sul sulla suo ti tra tu un una uno
    """,
    "portuguese": """
        a ao aos as com como da das de do dos e ela elas ele eles em era essa esse esta estao este
        eu foi foram ha isso isto ja mais mas me meu minha muito na nao nas no nos nossa nosso num
        numa o onde os ou para pela pelo por porque quais qual quando quantos que quem sao se sem
        ser seu sua tem um uma voce
    """,
    "dutch": """
        aan als ben bij dan dat de deze die dit door een en er haar had heb hebben heeft hem het hij
        hoe hun ik in is je jij kan maar me met mij mijn naar niet nog of om ons onze ook op over te
        tot uit van voor waar waarom wanneer waren was wat we welke werd wie wij wordt ze zich zij
        zijn zo
    """,
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}

# Cyrillic words are stemmed as Russian whatever the text around them, so these always apply.
_RUSSIAN = """
    а без бы был была были было быть в вы где да для до его ее если есть же за и из или их к как
    какая какие какой когда кто ли мне мой моя мы на наш не нет но о об он она они оно от по почему
    при с сколько со так то ты у уже что чтобы это этот я
"""
OTHER_STOP_WORDS = frozenset(_RUSSIAN.split())

NAMES_TOO = frozenset({"may", "will"})
"""Stop words that are names when capitalised."""
