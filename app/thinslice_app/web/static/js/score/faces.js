// Where the scored person's face is at any moment.

// The service gives a box at least four times a second while the face is seen, and at each end.
export const LONGEST_STEP = 0.3;
const HOLD_SECONDS = 0.06;

/**
 * Whether each box holds the other's centre, as it won't across a cut.
 * @type {(a: number[], b: number[]) => boolean}
 */
function isSamePlace(a, b) {
  return [0, 1].every((axis) => {
    const apart = Math.abs(a[axis] + a[axis + 2] - b[axis] - b[axis + 2]);
    return apart <= Math.min(a[axis + 2] - a[axis], b[axis + 2] - b[axis]);
  });
}

/**
 * The box glides between neighbouring sightings. It is null wherever the face was not seen.
 * @param {Api["FaceSighting"][]} sightings
 * @param {number} time
 */
export function faceAt(sightings, time) {
  const index = sightings.findLastIndex((each) => each.time <= time);
  const [before, after] = [sightings[index], sightings[index + 1]];
  const areClose = before && after && after.time - before.time <= LONGEST_STEP;
  if (areClose && isSamePlace(before.box, after.box)) {
    const share = (time - before.time) / (after.time - before.time);
    return before.box.map((edge, side) => edge + share * (after.box[side] - edge));
  }
  const near = [before, after].find((each) => each && Math.abs(each.time - time) <= HOLD_SECONDS);
  return near?.box ?? null;
}

/**
 * The moment to open on. Where there are others, it is one at which the scored person is seen
 * speaking.
 * @param {Prediction} prediction
 */
export function openingTime({ alignment, speaker }) {
  const [faces, turns] = [alignment?.faces ?? [], speaker?.turns ?? []];
  const isAlone = speaker?.faces === 1 && !speaker.other_turns?.length;
  if (isAlone && faceAt(faces, 0)) return 0;
  const speaking = faces.find(({ time }) =>
    turns.some(({ start, end }) => start < time && time < end),
  );
  return (speaking ?? faces[0])?.time ?? turns[0]?.start ?? 0;
}
