// Finds what a move would sweep away before it has been seen: a finished trick, the end of a round, or a roll that ended
// a person's turn. The table that is shown meanwhile is made only of what the seat had seen, and of the move.
function tableToPauseAt(game, seat, you, people) {
  const [step, last] = [game.now, game.steps.length - 1];
  if (step.fault) return null;
  const [changes, told] = [game.changes(last, last, seat, you), game.told(step, seat, you)];
  const { before, after, emptied } = changes;
  const played = game.playedBy(seat, last - 1);
  const isPlayedTo = (place) =>
    !place.seat &&
    (place.by || place.cards?.every(({ face }) => played.some((one) => one.face === face && one.seat !== step.seat)));
  const trick = step.seat && emptied.find(isPlayedTo);
  if (trick) return withCardsPlayed(before, trick.zone, step.seat, told.faces);
  const isScored = JSON.stringify(before.standing.totals) !== JSON.stringify(after.standing.totals);
  const heldIn = (table) => Changes.places(table).reduce((sum, place) => sum + (place.seat ? sizeOf(place) : 0), 0);
  const isCleared =
    new Set(emptied.map((place) => place.seat).filter(Boolean)).size > 1 && heldIn(after) < heldIn(before);
  if (isCleared && (told.hasNews || isScored) && !game.isOver) return before;
  const hasDice = after.zones.some(({ number, marks, places }) =>
    marks ? game.kit.pictures[number].showsDice && marks.length : places[0].lay === "dice",
  );
  const hasRolled = !step.seat && !step.offer.isDraw && (hasDice || told.faces.length > 0);
  return hasRolled &&
    people.includes(before.turn) &&
    after.turn !== before.turn &&
    !people.includes(after.turn) &&
    !game.isOver
    ? after
    : null;
}

function withCardsPlayed(table, trick, mover, faces) {
  const copy = structuredClone(table);
  const places = copy.zones.find(({ number }) => number === trick).places;
  const [into, hands] = [
    places.find(({ by }) => by === mover) ?? places[0],
    copy.zones.filter(({ seat }) => seat === mover).flatMap((zone) => zone.places ?? []),
  ];
  for (const face of faces) {
    const hand =
      hands.find(({ cards }) => cards?.some((card) => card.face === face)) ??
      hands.find(({ lay, count }) => lay === "fan" && count);
    const held = hand?.cards?.find((card) => card.face === face);
    if (held && !--held.copies) hand.cards.splice(hand.cards.indexOf(held), 1);
    if (hand) hand.count--;
    into.cards.push({ value: held?.value ?? -face, face, copies: 1 });
    into.count++;
  }
  return copy;
}
