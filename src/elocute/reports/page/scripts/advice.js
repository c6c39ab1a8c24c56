// What to tell the learner about one word.

import { data } from "./data.js";
import { misplacedStress, scoreGrade, wordGrade } from "./grades.js";

/** A list of `[what happened, what to do]`. */
export function advice(word) {
  if (word.error === "omission") return [["This word was not heard.", "Listen to it, then read the line again."]];
  if (word.error === "insertion") {
    return [["This is not in the text.", "It may be a repeat, a restart or a filler such as “um”."]];
  }
  const notes = word.phones.filter((phone) => phone.error).map((phone) => [phoneFault(phone), phone.tip]);
  if (word.heard_word) notes.unshift([`It sounded like “${word.heard_word}”.`]);
  for (const added of word.inserted_phones) notes.push([`There was an extra /${added.ipa}/.`, "Try it without."]);
  const heard = misplacedStress(word);
  if (heard) {
    const due = word.syllables.find((syllable) => syllable.stressed);
    notes.push([`The stress fell on /${heard.ipa}/.`, `Make /${due.ipa}/ longer, louder and higher instead.`]);
  }
  if (notes.length) return notes;
  const weakest = word.phones.reduce((a, b) => (b.score < a.score ? b : a));
  if (scoreGrade(weakest.score) !== "good") return [[`No sound was wrong, but /${weakest.ipa}/ could be clearer.`]];
  if (wordGrade(word) === "good") return [["Every sound was clear."]];
  return [["No sound was wrong, but the word as a whole could be clearer.", "Say it slowly, then at speed."]];
}

function phoneFault({ ipa, error, heard }) {
  if (error === "deletion") return `/${ipa}/ was dropped.`;
  return heard ? `/${ipa}/ sounded like /${data.ipa[heard]}/.` : `/${ipa}/ was unclear.`;
}
