// Texts to pick from: sentences by what they practise, and those that the learner has typed.

export const TOPICS = {
  Everyday: [
    "I think the weather is very nice today.",
    "Could you tell me the way to the station?",
    "I would like a cup of coffee, please.",
    "What time does the next train leave?",
    "It was lovely to meet you yesterday.",
  ],
  th: [
    "My brother thinks Thursday is the third.",
    "They both walked north along the path.",
    "Thank you for those thoughtful birthday gifts.",
  ],
  "r · l": [
    "Turn right at the long red wall.",
    "Please collect the correct glasses.",
    "The library is really close to the river.",
  ],
  "v · w": [
    "We visit the village every winter.",
    "Victor wore a very warm vest.",
    "The waves were moving toward the west.",
  ],
  "ship · sheep": [
    "Please sit in this seat.",
    "Did he leave the city to live by the sea?",
    "These little green beans are cheap.",
  ],
  "bad · bed": [
    "The man sent ten black pens.",
    "Dad said the red hat was the best.",
    "My friend has a bad headache.",
  ],
  Endings: [
    "She asked for six fresh eggs.",
    "He washed the cups and closed the blinds.",
    "The guests helped and then changed their plans.",
  ],
  Stress: [
    "The photographer took a beautiful photograph.",
    "Our hotel is comfortable and convenient.",
    "Technology is important for the economy.",
  ],
  "A passage": [
    "On Saturday morning, I walked to the market with my neighbor. We bought fresh bread, three yellow peppers " +
      "and a jar of honey. It started to rain on the way home, so we shared her umbrella and laughed at our wet shoes.",
    "Learning a language is like growing a garden. Nothing much seems to change from one day to the next. " +
      "Then a stranger asks you a question, and you notice that you have answered without thinking.",
  ],
};

const ALL = Object.values(TOPICS).flat();

/** The one after `text`, or the first if it is not among them. */
export const nextSentence = (text, among = ALL) => among[(among.indexOf(text) + 1) % among.length];

// They outlast a reload, but not the tab, so the next user of a shared computer does not see them.
const STORE = "elocute-texts";
const own = { texts: [], shown: null, ...stored() };

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORE));
  } catch {
    return null;
  }
}

export const textAtLoad = own.shown ?? ALL[0];
export const ownTexts = () => [...new Set(own.texts)];

/** Notes the text on the page. One that was typed is kept, in place of the one that it was `editedFrom`. */
export function noteText(text, editedFrom = null) {
  if (editedFrom !== null) {
    const others = own.texts.filter((_, place) => place !== own.texts.indexOf(editedFrom));
    own.texts = text && !ALL.includes(text) ? [text, ...others] : others;
  }
  own.shown = text;
  try {
    if (own.texts.length) sessionStorage.setItem(STORE, JSON.stringify(own));
    else sessionStorage.removeItem(STORE);
  } catch {
    // Storage is full or switched off: leaving the page then asks first.
  }
}

export const textsAreSafe = () => JSON.stringify(stored()?.texts ?? []) === JSON.stringify(own.texts);
