// Compares two descriptions of the table: which cards went where, and what else is different.
class Changes {
  constructor(kit, before, after) {
    Object.assign(this, { kit, before, after, gains: [], losses: [], emptied: [] });
    const earlier = new Map(Changes.places(before).map((one) => [one.label, one]));
    for (const place of Changes.places(after)) {
      const was = earlier.get(place.label) ?? { ...place, count: 0, cards: place.cards && [] };
      if (was.count && place.count === 0) this.emptied.push(was);
      const note = (face, more) =>
        more && (more > 0 ? this.gains : this.losses).push({ place, face, copies: Math.abs(more) });
      if (!place.cards || !was.cards) {
        note(null, sizeOf(place) - sizeOf(was));
        continue;
      }
      const more = new Map();
      for (const [cards, sign] of [
        [place.cards, 1],
        [was.cards, -1],
      ])
        for (const { face, copies } of cards) more.set(face, (more.get(face) ?? 0) + sign * copies);
      more.forEach((copies, face) => note(face, copies));
    }
  }

  static places({ zones }) {
    return zones.flatMap((zone) =>
      (zone.places ?? []).map((place) => ({ ...place, zone: zone.number, seat: zone.seat })),
    );
  }

  // Each has the `face` that shows on the way, and the places that it goes `from` and `to`.
  flights() {
    const [left, found] = [this.losses.map((one) => ({ ...one })), []];
    const likenesses = [
      (gain, loss) => gain.face !== null && gain.face === loss.face,
      (gain, loss) => gain.place.back === loss.place.back && (gain.face === null || loss.face === null),
    ];
    const gains = this.gains.map((one) => ({ ...one }));
    for (const isAlike of likenesses) {
      for (const gain of gains) {
        for (const loss of left.filter((one) => one.copies && one.place !== gain.place && isAlike(gain, one))) {
          const copies = Math.min(gain.copies, loss.copies);
          [gain.copies, loss.copies] = [gain.copies - copies, loss.copies - copies];
          for (let at = 0; at < Math.min(copies, 4); at++)
            found.push({ face: gain.face ?? loss.face ?? gain.place.back, from: loss.place, to: gain.place });
        }
      }
    }
    return found;
  }

  // Each has `words`, and `isNews` if it is a card or a secret that has come to the seat.
  told(seat) {
    const byPlace = new Map();
    for (const { place, face, copies } of this.gains.filter((one) => one.face !== null && one.place.lay !== "dice")) {
      byPlace.set(place, [
        ...(byPlace.get(place) ?? []),
        `${this.kit.faces[face].name}${copies > 1 ? ` \u00d7${copies}` : ""}`,
      ]);
    }
    const whose = (label) => (seat ? label.replace(new RegExp(`^seat ${seat}'s\\b`), "your") : label);
    const come = [...byPlace].map(([place, names]) => ({
      words: `${whose(place.label)}: ${listed(names)} added`,
      isNews: place.seat === seat && place.lay === "fan",
    }));
    const [known, piles] = [
      new Set(this.before.lines.map(({ words }) => words)),
      Changes.places(this.after).map(({ label }) => `${label}: `),
    ];
    const lines = this.after.lines.filter(
      ({ words }) =>
        !known.has(words) && !piles.some((label) => words.startsWith(label)) && !words.includes(" face up; "),
    );
    return [
      ...come,
      ...lines.map(({ words, state, isSecret }) => ({ words: whose(words), isNews: isSecret || !state })),
    ];
  }
}
