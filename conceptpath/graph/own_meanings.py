"""Words that look like a form of another word, but mostly mean something else. The lists are model-written."""

_PLURALS = """
    acoustics aerobics aesthetics aids alps antics athletics auspices bangs barracks bearings bellows belongings
    billiards blues braces briefs checkers civics classics clippers clothes commons contents corps crossroads
    customs damages darts draughts dregs dynamics earnings economics electronics ethics fatigues forensics genetics
    glasses goggles goods graphics greens grits grounds guts gymnastics headquarters hives hydraulics innings
    italics jeans linguistics logistics manners maths means measles mechanics morals mumps odds optics outskirts
    overalls pants physics politics premises proceeds quarters regards remains riches robotics savings semantics
    shambles shingles shorts slacks spectacles spoils statics statistics suspenders sweets tapas thanks tights times
    tongs tropics valuables wares woods
"""
_NAMES = """
    adams ais andes andros angeles ares arkansas athens avens bates beatles cairns cannes caracas ceres charles
    collins cummins dickens downs edwards emacs engels eros evans flanders flores forbes grenadines hades hastings
    hermes hicks hobbes holmes hughes jacobs james jones judas kansas keats lagos laos leeds madras maldives mars
    mercedes midas moses nantes naples nicholas orleans peters philippines rennes reuters rhodes richards roberts
    rockies rogers santos sears silas stevens texas thames thanatos thebes thomas torres trans vegas wales williams
"""
_NOUNS = """
    accounting awning bearing bedding being belonging billing binding blessing boarding booking bowling boxing
    briefing building calling camping carving casing ceiling clearing clipping clothing coating coupling crossing
    curling drawing dressing duckling dumpling dwelling earring ending engineering engraving evening fencing filing
    filling finding fishing fitting flooring footing frosting furnishing gathering grating heading hearing herring
    holding housing icing inning landing lightning lining listing living lodging longing marketing marking meaning
    meeting molding morning netting nursing offering opening outing packing padding painting paneling parking
    plumbing pudding railing ranking rating recording roofing ruling saving saying screening seasoning seedling
    serving setting shilling shipping shortening siding sighting sterling stocking stuffing timing topping training
    trimming undertaking wedding winding wiring
"""
_ADJECTIVES = """
    aged alarming armed becoming blessed bored boring born borne broke charming cunning dated demanding dogged
    engaged engaging fetching gifted interested interesting lasting learned missing moped naked noted pressing
    promising ragged reserved rugged sacred skilled smashing stoned striking stunning tired tiring touching united
    wasted wicked willing
"""
_OTHERS = """
    alms hans jesus
    ani attaché chargé conté could curé dikê düne exposé graffiti lamé liège mandé maté might ova passé pence piqué
    préposition pâté rosé résumé réunion saké sera should slew stole tori would
"""

OWN_MEANINGS = frozenset(f"{_PLURALS}{_NAMES}{_NOUNS}{_ADJECTIVES}{_OTHERS}".split())
