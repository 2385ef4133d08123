"""The order of answers, by their words, numbers and units."""

import random

import pytest

from rulecut.data.scales import is_no_answer, scale_order

SCALES = """
Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree
Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly
Completely disagree|Mostly disagree|Slightly disagree|Undecided|Slightly agree|Completely agree
Strongly disagree|Tend to disagree|Tend to agree|Strongly agree
strongly_disagree|disagree|neither|agree|strongly_agree
Do not agree at all|Do not agree|Agree|Fully agree
Disagree|Neutral|Agree
Never|Rarely|Sometimes|Often|Always
Never|Seldom|Occasionally|Frequently|Very frequently
Never|Sometimes|About half the time|Most of the time|Always
Never|Less than once a month|Monthly|Weekly|Several times a week|Daily
Never|Rarely|Monthly|Weekly|Daily
Very dissatisfied|Somewhat dissatisfied|Neither satisfied nor dissatisfied|Satisfied|Very satisfied
Very unsatisfied|Unsatisfied|OK|Satisfied|Extremely satisfied
Not at all satisfied|Slightly satisfied|Moderately satisfied|Very satisfied|Completely satisfied
Extremely unlikely|Unlikely|Neutral|Likely|Extremely likely
Not at all likely|Not so likely|Somewhat likely|Very likely|Extremely likely
Not likely at all|Not very likely|Quite likely|Very likely
Definitely not|Probably not|Might or might not|Probably|Definitely
Definitely not|Probably not|Possibly|Probably yes|Definitely yes
Definitely would not|Probably would not|Probably would|Definitely would
Not important|Slightly important|Moderately important|Important|Very important
Unimportant|Of little importance|Moderately important|Important|Very important
Not at all important|Slightly important|Neutral|Moderately important|Extremely important
Not important|Somewhat important|Very important|Essential
Very unimportant|Unimportant|Neutral|Important|Very important
Not at all|Slightly|Moderately|Very|Extremely
Not at all|A little|Somewhat|Quite a bit|Very much
None at all|A little|A moderate amount|A lot|A great deal
Very poor|Poor|Fair|Good|Excellent
Terrible|Poor|Average|Good|Excellent
Very bad|Bad|Neutral|Good|Very good
Very poor|Fairly poor|Neither|Fairly good|Very good
Very difficult|Difficult|Neutral|Easy|Very easy
Much worse|Somewhat worse|About the same|Somewhat better|Much better
Far below average|Below average|Average|Above average|Far above average
Strongly oppose|Somewhat oppose|Neutral|Somewhat favor|Strongly favor
Very unhappy|Unhappy|Happy|Very happy
Very untrue of me|Untrue of me|Neutral|True of me|Very true of me
Very low|Low|Medium|High|Very high
XS|S|M|L|XL
No|Maybe|Yes
1 - Not for me|2|3|4|5 - Just right
1 = Strongly disagree|2 = Disagree|3 = Neutral|4 = Agree|5 = Strongly agree
Poor (1)|Fair (2)|So-so (3)|Great (4)
1 star|2 stars|3 stars|10 stars
0|1|2|3+
Under 18|18-24|25 to 34|35–64|65 or older
Less than $10,000|$10,000 - $49,999|$50k-$100k|More than $100,000
Less than 6 months|6-12 months|1-2 years|3+ years
None|1-2 times|3-5 times|More than 5 times
No, not at all rude|Yes, somewhat rude|Yes, very rude
No, not rude at all|Yes, somewhat rude|Yes, very rude
No|Yes, rarely|Yes, sometimes|Yes, often
No, definitely not|No, probably not|Yes, probably|Yes, definitely
Never|Less than once a month|1-3 times a month|Once a week|Several times a week|Every day
Never|Once a year or less|Once a month or less|A few times per month|A few times per week|Every day
Every 2-3 months|Once a month|Every two weeks|1 time a week|2-3 times a week|Daily
1 - Poor|2 - Fair|3 - Good|4 - Great|5 - Superb
1 - Fatalnie|2 - Słabo|3 - Średnio|4 - Dobrze|5 - Świetnie
500 - 999 €|1.000 - 1.999 €|2.000 - 2.999 €
moins de 1 000 €|de 1 000 à 2 499 €|2 500 € et plus
Less than 30 minutes|30-60 minutes|1-2 hours|More than 2 hours
Under 30 min|30 min - 1 hour|1-1.5 hours|2 hours or more
Poniżej 30 minut|30-60 minut|1-2 godziny|Ponad 2 godziny
do 18 lat|18-24 lata|25-64 lata|65 lat i więcej
30分未満|30～60分|1～2時間|2時間以上
weniger als 6 Monate|6 bis 12 Monate|1 bis 3 Jahre|mehr als 3 Jahre
1-2 gånger per år|1-2 gånger per månad|1-2 gånger per vecka|3-4 gånger per vecka
0-500 m|500 m - 1 km|1-5 km|over 5 km
Less than $40K|$40K - $60K|$60K - $80K|$120K +
100-500k|500k-1M|1-5M
-10 to -5|-5 to 0|0 to 5
(0,5]|(5,10]|(10,100]
0,5-1,5|1,5-2,5|2,5-10
Non-Travel|Travel_Rarely|Travel_Frequently
1. 18-24|2. 25-34|3. 35+
1 - Źle|2 - Średnio|3 - Dobrze
Under 50|50 or more
6 months|1 year|2 years
Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu
Trifft gar nicht zu|Trifft nicht zu|Weder noch|Trifft zu|Trifft völlig zu
Lehne stark ab|Lehne ab|Neutral|Stimme zu|Stimme stark zu
Sehr unzufrieden|Eher unzufrieden|Eher zufrieden|Sehr zufrieden
Nie|Selten|Manchmal|Oft|Immer
Nie|Seltener als einmal im Monat|1-3 Mal im Monat|Einmal pro Woche|Mehrmals pro Woche|Täglich
Pas du tout d'accord|Plutôt pas d'accord|Ni l'un ni l'autre|Plutôt d’accord|Tout à fait d'accord
Très insatisfait(e)|Insatisfait(e)|Neutre|Satisfait(e)|Très satisfait(e)
Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait
Pas du tout|Un peu|Beaucoup
Pas du tout bon|Plutôt bon dans l’ensemble|Vraiment très bon
Jamais|Rarement|Parfois|Souvent|Toujours
Jamais|Moins d'une fois par mois|Une fois par semaine|Plusieurs fois par semaine|Tous les jours
Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo
Nada satisfecho/a|Poco satisfecho/a|Bastante satisfecho/a|Muy satisfecho/a
Nunca|Casi nunca|A veces|Casi siempre|Siempre
Discordo totalmente|Discordo|Não concordo nem discordo|Concordo parcialmente|Concordo totalmente
Muito insatisfeito|Insatisfeito|Indiferente|Satisfeito|Muito satisfeito
Nunca|Raramente|Às vezes|Frequentemente|Sempre
Fortemente in disaccordo|In disaccordo|Né d'accordo né in disaccordo|D'accordo|Del tutto d'accordo
Per niente soddisfatto|Poco soddisfatto|Abbastanza soddisfatto|Molto soddisfatto
Mai|Raramente|Qualche volta|Spesso|Sempre
Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens
Zeer ontevreden|Ontevreden|Tevreden|Zeer tevreden
Nooit|Zelden|Soms|Vaak|Altijd
"""
NO_SCALES = """
North|South|East
1 - North|2 - South|3 - East
Agree|Satisfied|Very likely
Red|Very red|Blue
A1|B2|C3
10-30|20-40|25-50
01|02|07
Month-to-month|One year|Two year
Active|Inactive|Unknown cause
No|No internet service|Yes
2023-01|2023-02|2024-01
Dependent|Independent|Mixed use
1. White|2. Black|3. Asian|4. Other
1. Single|2. Married|3. Widowed|4. Divorced
Store 1|Store 2|Store 3
1-2 cats|3-4 dogs|5-6 birds
1-2 hours|3-4 times a week|5-6 hours
Never|Sometimes|I never shop there|Always|Often
Employed|Unemployed|Self-employed
Yes, by bus|Yes, by car|No
Married|Never married|Not married|Unmarried
3 Main Street|5 Mill Lane|12 High Road
"""


@pytest.mark.parametrize("scale", SCALES.strip().splitlines())
def test_a_scale_is_put_in_order_in_any_case(scale):
    for levels in (scale.split("|"), scale.upper().split("|"), scale.lower().split("|")):
        assert scale_order(random.Random(0).sample(levels, len(levels))) == levels
    assert not any(map(is_no_answer, levels))


@pytest.mark.parametrize("levels", NO_SCALES.strip().splitlines())
def test_other_levels_have_no_order(levels):
    assert scale_order(levels.split("|")) is None


@pytest.mark.parametrize(
    "level",
    [
        *("Don't know", "DON’T KNOW", "I do not know", "Don't know / No opinion", "Not sure"),
        *("N/A", "Prefer not to say", "99 - Refused", "Not applicable", "Can't say", "DK"),
        "Unfamiliar (N/A)",
        *("Weiß nicht", "Keine Angabe", "Ne sait pas", "NS/NC", "Não sei", "Non so", "Weet niet"),
    ],
)
def test_declining_to_answer(level):
    assert is_no_answer(level)
