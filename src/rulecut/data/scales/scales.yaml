# The words by which rulecut puts answers in order. To add your own, write a file in this form and
# pass it with --scales. Every key is optional. Case, accents and punctuation do not matter.
#
# "<" means "is lower than", and "|" separates words of the same rank.
#
# scales      Whole answers, from lowest to highest. A column need not have them all.
# degrees     Words that grade any quality, from weak to strong. "*" is the quality alone.
# hardly      Words that deny a quality mildly.
# not at all  Words that deny it wholly.
# not         Words that turn it round.
# prefixes    Beginnings that turn it round.
# opposites   Pairs of a low quality and its high one.
# fillers     Words that say nothing about the rank.
# middle      The neutral answers. A final "..." stands for any further words.
# top         Answers above every degree.
# no, yes     What an answer such as "No, not at all" begins with.
# no answer   Ways of declining the question.
# sexes       The sexes, and the names of a column that holds them.
# unordered   Answers that show a numbered list to be no scale.
# none        Answers below every amount.
# below, above  Words that make a number the end of an open band.
# or          Words that join those to the number.
# every       Words that make "2 weeks" a frequency.
# amounts     Words that stand for an amount, and the same amount in digits.

English:
  scales:
    - never < almost never|hardly ever < very rarely < rarely < seldom < infrequently|not often
      < once in a while < occasionally < sometimes|some of the time
      < about half the time|half the time < fairly often < regularly < often|quite often
      < frequently < usually|most of the time|mostly < very often|very frequently
      < almost always|nearly always < always|all the time|all of the time|every time|constantly
    - never < less than once a year < yearly|annually|once a year|every year
      < rarely|less often|less than monthly|less than once a month
      < a few times a year|several times a year < quarterly|every few months|occasionally
      < monthly|once a month|every month < less than once a week
      < fortnightly|every two weeks|a few times a month|several times a month|2-3 times a month
      < weekly|once a week|every week
      < a few times a week|several times a week|2-3 times a week|twice a week
      < most days|almost daily|4-6 times a week < daily|once a day|every day
      < several times a day|a few times a day|more than once a day < hourly
    - terrible|awful|extremely poor < very poor|very bad < bad < poor < below average < fair
      < average|ok|okay|neutral|acceptable|adequate|satisfactory|neither good nor poor|neither good nor bad
      < above average < good < very good < great < excellent < outstanding|exceptional|superb
    - none|no < very low < low < below average|medium low
      < medium|med|mid|middle|moderate|average|normal < above average|medium high < high
      < very high < critical|extreme
    - none|absent < minimal < mild|slight < moderate < severe < very severe|extreme
    - none < very little < a little < some < quite a bit < a lot < a great deal
    - not a priority < low priority < medium priority < high priority < essential|top priority
    - xxs < xs|extra small < s|small < m|medium|med < l|large|big < xl|extra large < xxl < xxxl
    - hate < dislike < neutral < like < love
    - novice < beginner < intermediate < advanced < expert
    - no < maybe|sometimes|partly < yes
  degrees: slightly|a little|a bit|a little bit|little|mildly|rarely
    < somewhat|tend to|partly|partially|some|probably|to some extent|sometimes
    < moderately|a moderate amount|of average|of moderate < fairly|rather|pretty|a fair amount
    < quite|mostly|quite a bit|quite a lot < * < very|much|a lot|far|really|often|frequently
    < strongly|highly|very much|a great deal
    < extremely|completely|totally|entirely|fully|absolutely|definitely|very strongly
  hardly: not very|not so|not too|not that|not really|not much
  not at all: not at all|none at all|at all
  not: not|non|do not|don't|dont
  prefixes: dis|un|in|im|ir
  opposites: [bad|poor < good, difficult|hard < easy, worse < better, negative < positive,
    low < high, lower < higher, less < more, oppose|against < support|favor|favour, false < true,
    weak < strong, sad < happy, slow < fast, small < large, no < yes, badly|poorly < well,
    cheap < expensive, decreased < increased, below < above]
  fillers: of|in|i|am
  middle: neither...|neutral|undecided|uncertain|indifferent|mixed|ok|okay|so-so|average|moderate|medium
    |the same|about the same|stayed the same|same|no change|about right|just right|maybe|possibly
    |might or might not...
  top: essential|absolutely essential|critical|crucial|certain
  no: no
  yes: yes
  sexes: sex|gender|male|female|man|woman|men|women|boy|girl|m|f
  no answer: don't know...|dont know...|do not know...|did not know...|don't recall...|do not recall...
    |don't remember...|do not remember...|dk...|not sure...|unsure|prefer not...|would prefer not...
    |rather not...|would rather not...|refuse|refused|decline|declined|decline to...|declined to...
    |no opinion|no answer|no response|can't say|cant say|cannot say|hard to say|can't tell|cannot tell
    |hard to tell|can't choose|cannot choose|can't remember|cannot remember|not applicable|not answered
    |not asked|not stated|does not apply|doesn't apply|na|n/a|n/a not applicable|unknown|skipped|missing
  unordered: other...|others|north|south|married|divorced|male|female
  none: none|never
  below: under|below|less|fewer|up to|younger|at most
  above: over|above|more|older|plus|and up|at least|higher|greater
  or: or|and
  every: every
  amounts: {once: 1 x, twice: 2 x, once or twice: 1-2 x, one: 1, two: 2, three: 3, four: 4, five: 5,
    a few: 2.5, several: 3, than a: than 1, than an: than 1, daily: 1 x day, weekly: 1 x week,
    monthly: 1 x month, yearly: 1 x year, annually: 1 x year, almost every day: 6 x week,
    almost daily: 6 x week, most days: 6 x week, time: x, times: x}

German:
  scales:
    - nie|niemals < fast nie < sehr selten < selten < gelegentlich|ab und zu < manchmal
      < regelmäßig < oft|häufig < meistens|meist < sehr oft|sehr häufig < fast immer < immer|ständig
    - nie < seltener|selten < jährlich < mehrmals im Jahr < monatlich|einmal im Monat
      < mehrmals im Monat|mehrmals pro Monat < wöchentlich|einmal pro Woche|einmal in der Woche
      < mehrmals pro Woche|mehrmals in der Woche|mehrmals die Woche < fast täglich < täglich
      < mehrmals täglich
    - ungenügend|sehr schlecht < mangelhaft|schlecht < ausreichend
      < befriedigend|mittel|mittelmäßig|durchschnittlich < gut < sehr gut < ausgezeichnet|hervorragend
    - nein < vielleicht|teilweise < ja
  degrees: etwas|ein wenig|leicht < eher|teilweise < einigermaßen < ziemlich
    < überwiegend|weitgehend < * < sehr|stark < voll|voll und ganz|völlig|vollkommen|äußerst|ganz|absolut
  hardly: wenig|weniger|kaum|nicht sehr|nicht so|nicht besonders
  not at all: überhaupt nicht|gar nicht|ganz und gar nicht
  not: nicht
  prefixes: un
  opposites: [lehne < stimme, ablehnung < zustimmung, schlecht < gut, schlechter < besser,
    niedrig|gering < hoch, schwierig|schwer < einfach]
  fillers: ich|zu|ab|bin
  middle: weder...|teils...|neutral|unentschieden|mittel|mittelmäßig|gleich|stimme weder...|trifft teils...
  no: nein
  yes: ja
  sexes: Geschlecht|männlich|weiblich|Mann|Frau|w
  no answer: weiß nicht...|weiß ich nicht|keine Angabe...|k. A.|keine Antwort|keine Meinung
    |kann ich nicht beurteilen|nicht beurteilbar|unbekannt
  unordered: andere|anderes|sonstige|sonstiges|Nord|Süd|verheiratet|geschieden
  none: nie|keine|kein|keins|gar nicht
  below: unter|weniger|seltener|jünger|höchstens
  above: über|mehr|älter|ab|mindestens|öfter
  or: oder|und
  every: alle|jeden|jede|jedes
  amounts: {einmal: 1 x, zweimal: 2 x, mehrmals: 3 x, mal: x, täglich: 1 x day, fast täglich: 6 x week,
    mehrmals täglich: 3 x day, wöchentlich: 1 x week, monatlich: 1 x month, jährlich: 1 x year}

French:
  scales:
    - jamais < presque jamais < très rarement < rarement < occasionnellement|de temps en temps
      < parfois|quelquefois < assez souvent < régulièrement < souvent|fréquemment
      < très souvent|la plupart du temps < presque toujours < toujours|tout le temps
    - très mauvais|très mauvaise < mauvais|mauvaise < médiocre < passable < moyen|moyenne|correct
      < assez bon|assez bien < bon|bonne|bien < très bon|très bonne|très bien < excellent|excellente
    - non < peut-être < oui
  degrees: un peu|légèrement < plutôt < moyennement|modérément < assez < * < très|beaucoup|vraiment
    < fortement < tout à fait|totalement|complètement|entièrement|extrêmement
  hardly: peu|pas très|pas vraiment|pas tellement
  not at all: pas du tout|du tout
  not: pas|non
  prefixes: dés|in|im|mé
  opposites: [mauvais|mauvaise < bon|bonne, mal < bien, difficile < facile, faible < élevé|élevée]
  fillers: d|en|e|je|suis|ne
  middle: ni...|neutre|moyen|moyenne|indifférent|mitigé
  no: non
  yes: oui
  sexes: sexe|homme|femme|masculin|féminin|h
  no answer: ne sait pas...|ne sais pas...|je ne sais pas...|nsp|sans opinion|sans avis|sans réponse
    |ne se prononce pas|non concerné...|je préfère ne pas...|préfère ne pas...|refus|inconnu
  unordered: autre|autres|marié...|divorcé...
  none: jamais|aucun|aucune
  below: moins|jusqu'à|inférieur
  above: plus|au moins|supérieur
  or: ou|et
  every: tous les|toutes les|chaque
  amounts: {une fois: 1 x, deux fois: 2 x, plusieurs: 3, quelques: 2.5, fois: x, d'un: 1, d'une fois: 1 x,
    d'une: 1, presque tous les jours: 6 x week, quotidiennement: 1 x day}

Spanish:
  scales:
    - nunca < casi nunca < rara vez|raramente|raras veces < pocas veces < ocasionalmente|de vez en cuando
      < a veces|algunas veces < a menudo|frecuentemente|con frecuencia|muchas veces
      < muy a menudo|muy frecuentemente < casi siempre < siempre
    - pésimo|pésima < muy malo|muy mala|muy mal < malo|mala|mal|deficiente < regular|aceptable
      < bueno|buena|bien < muy bueno|muy buena|muy bien < excelente
    - no < tal vez|quizás < sí
  degrees: un poco|ligeramente < algo|parcialmente|más bien < moderadamente|medianamente < bastante
    < * < muy|mucho < totalmente|completamente|extremadamente
  hardly: poco|no muy
  not at all: nada|para nada|en absoluto
  not: no
  prefixes: des|in|im
  opposites: [malo|mala < bueno|buena, difícil < fácil, bajo|baja < alto|alta, peor < mejor]
  fillers: de|en|a|o|estoy
  middle: ni...|neutral|neutro|indiferente|indeciso|regular|medio|media|igual
  no: no
  yes: sí
  sexes: sexo|hombre|mujer|masculino|femenino
  no answer: no sabe...|no sé...|no lo sé|ns/nc|no contesta|no responde|prefiero no...|no aplica
    |sin opinión|desconocido
  unordered: otro|otra|otros|otras|norte|sur|casado...
  none: nunca|ninguno|ninguna
  below: menos|menor|hasta
  above: más|mayor|al menos
  or: o|y
  every: cada|todos los|todas las
  amounts: {una vez: 1 x, dos veces: 2 x, varias: 3, algunas: 2.5, vez: x, veces: x, de un: 1,
    diariamente: 1 x day, a diario: 1 x day, casi todos los días: 6 x week, semanalmente: 1 x week,
    mensualmente: 1 x month}

Portuguese:
  scales:
    - nunca < quase nunca < raramente < poucas vezes < ocasionalmente|de vez em quando
      < às vezes|algumas vezes|por vezes < frequentemente|com frequência|muitas vezes
      < muito frequentemente < quase sempre < sempre
    - péssimo|péssima < muito ruim|muito mau < ruim|mau|má < regular|razoável < bom|boa
      < muito bom|muito boa < ótimo|ótima < excelente
    - não < talvez < sim
  degrees: um pouco|ligeiramente < parcialmente|em parte < moderadamente|razoavelmente < * < bastante
    < muito < fortemente < totalmente|completamente|plenamente|extremamente
  hardly: pouco|não muito
  not at all: nada|nem um pouco
  not: não
  prefixes: des|in|im
  opposites: [discordo < concordo, ruim|mau < bom, difícil < fácil, baixo|baixa < alto|alta, pior < melhor]
  fillers: de|em|a|o|eu|estou
  middle: nem...|não concordo nem...|não discordo nem...|neutro|indiferente|indeciso|regular|médio|média|igual
  no: não
  yes: sim
  sexes: homem|mulher|feminino
  no answer: não sei...|não sabe...|ns/nr|não responde|não respondeu|prefiro não...|não se aplica|sem opinião
  unordered: outro|outra|outros|outras|sul
  none: nunca|nenhum|nenhuma
  below: menos|abaixo|até
  above: mais|acima|pelo menos
  or: ou|e
  every: cada|todos os|todas as
  amounts: {uma vez: 1 x, duas vezes: 2 x, várias: 3, algumas: 2.5, vez: x, vezes: x, de um: 1,
    diariamente: 1 x day, quase todos os dias: 6 x week, semanalmente: 1 x week, mensalmente: 1 x month}

Italian:
  scales:
    - mai < quasi mai < raramente|di rado < occasionalmente|ogni tanto < a volte|qualche volta|talvolta
      < spesso|frequentemente < molto spesso < quasi sempre < sempre
    - pessimo|pessima < scarso|scarsa|insufficiente < mediocre < sufficiente < discreto|discreta
      < buono|buona < molto buono|molto buona < ottimo|ottima < eccellente
    - no < forse < sì
  degrees: un po'|leggermente < parzialmente|in parte < moderatamente < abbastanza|piuttosto < * < molto
    < fortemente|moltissimo < completamente|totalmente|del tutto|pienamente|assolutamente|estremamente
  hardly: poco|non molto
  not at all: per niente|per nulla|affatto
  not: non
  prefixes: dis|in|im|s
  opposites: [difficile < facile, basso|bassa < alto|alta, peggiore < migliore]
  fillers: d|in|a|o|sono
  middle: né...|neutrale|neutro|indifferente|incerto|indeciso|medio|media|uguale
  no: no
  yes: sì
  sexes: sesso|uomo|donna|maschio|femmina
  no answer: non so...|non sa...|non lo so|non saprei|non risponde|preferisco non...|non applicabile
  unordered: altro|altra|altri|sposato...
  none: mai|nessuno|nessuna
  below: meno|fino|sotto
  above: più|oltre|almeno
  or: o|e
  every: ogni|tutti i|tutte le
  amounts: {una volta: 1 x, due volte: 2 x, più volte: 3 x, qualche volta: 2.5 x, alcune: 2.5, volta: x,
    volte: x, di un: 1, quotidianamente: 1 x day, quasi tutti i giorni: 6 x week}

Dutch:
  scales:
    - nooit < bijna nooit < zelden < af en toe < soms < regelmatig < vaak < meestal|heel vaak|zeer vaak
      < bijna altijd < altijd
    - zeer slecht|heel slecht < slecht < onvoldoende < matig < redelijk|voldoende|gemiddeld < goed
      < zeer goed|heel goed < uitstekend
    - nee < misschien < ja
  degrees: een beetje|beetje < enigszins|eerder|deels < redelijk|tamelijk < grotendeels < * < zeer|heel|erg|sterk
    < helemaal|volledig|geheel|uiterst|heel erg
  hardly: niet zo|niet erg|niet echt|weinig|nauwelijks
  not at all: helemaal niet|totaal niet
  not: niet
  prefixes: on
  opposites: [slecht < goed, moeilijk < makkelijk|gemakkelijk, laag < hoog, slechter < beter]
  fillers: mee|ik|ben|het
  middle: noch...|neutraal|niet eens niet oneens|niet mee eens niet mee oneens|eens noch oneens
    |niet tevreden niet ontevreden|tevreden noch ontevreden|gemiddeld|gelijk
  no: nee
  yes: ja
  sexes: geslacht|vrouw|v
  no answer: weet niet...|weet ik niet...|geen mening|geen antwoord|n.v.t.|nvt|niet van toepassing
    |zeg ik liever niet|wil niet zeggen|onbekend
  unordered: anders|overig|overige|noord|zuid|gehuwd
  none: nooit|geen
  below: minder|onder|jonger
  above: meer|boven|ouder|vanaf|vaker
  or: of|en
  every: elke|iedere|om de
  amounts: {een keer: 1 x, eens: 1 x, eenmaal: 1 x, twee keer: 2 x, meerdere: 3, een paar: 2.5, enkele: 2.5,
    keer: x, dagelijks: 1 x day, bijna dagelijks: 6 x week, wekelijks: 1 x week, maandelijks: 1 x month,
    jaarlijks: 1 x year}
