/** Sounds for a move, a capture and low time, made without a file. */

import { button } from "./forms.js";

/** The pitches of each sound's notes, and the seconds of one. */
const SOUNDS = {
  move: { pitches: [260], length: 0.07 },
  capture: { pitches: [190, 140], length: 0.08 },
  "low time": { pitches: [880, 880, 880], length: 0.12 },
};

/** @type {AudioContext | undefined} */
let context;

const isOn = () => localStorage.getItem("sound") !== "off";

/** @param {keyof typeof SOUNDS} name */
export function sound(name) {
  // A browser lets a page sound only after its visitor has used the site.
  if (!isOn() || !navigator.userActivation?.hasBeenActive) return;
  context ??= new AudioContext();
  const { pitches, length } = SOUNDS[name];
  for (const [index, frequency] of pitches.entries()) {
    const start = context.currentTime + index * length * 1.3;
    const note = new OscillatorNode(context, { type: "triangle", frequency });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.35, start).exponentialRampToValueAtTime(0.001, start + length);
    note.connect(volume).connect(context.destination);
    note.start(start);
    note.stop(start + length);
  }
}

export function soundSwitch() {
  const element = button("Sound", () => {
    localStorage.setItem("sound", isOn() ? "off" : "on");
    element.ariaPressed = String(isOn());
    sound("move");
  });
  element.ariaPressed = String(isOn());
  return element;
}
