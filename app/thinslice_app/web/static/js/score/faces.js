// Where the followed face is at any moment, from the few frames in which it was looked for.

const LONGEST_STEP = 5; // seconds

/** Returns `time => box or null`. The box glides between sightings, and is gone where one was missed. */
export function faceTrack(sightings) {
  const gaps = sightings.slice(1).map((each, index) => each.time - sightings[index].time);
  const step = Math.min(LONGEST_STEP, ...gaps.filter((gap) => gap > 0));
  return (time) => {
    const before = sightings.findLast((each) => each.time <= time);
    const after = sightings.find((each) => each.time > time);
    if (before && after && after.time - before.time < 1.5 * step) {
      const share = (time - before.time) / (after.time - before.time);
      return before.box.map((edge, index) => edge + share * (after.box[index] - edge));
    }
    return (
      [before, after].find((each) => each && Math.abs(each.time - time) <= 0.6 * step)?.box ?? null
    );
  };
}
