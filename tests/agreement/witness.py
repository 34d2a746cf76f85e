"""A referee that plays one game, and keeps what each seat has seen of it."""

from fuzznet_rules.language import syntax as s
from tests.agreement import sight
from tests.agreement.referee import Choice, Referee, step
from tests.agreement.values import Fault

_CHANGES = s.Assign | s.Include | s.PileStatement | s.MoveCard | s.Refill | s.Reseat | s.ReversePlay | s.Lay


class Witness(Referee):
    """`glimpses` has, for each seat, each change that it could watch between two views. Words may tell of those."""

    def begin(self):
        self.histories, self.glimpses = dict.fromkeys(self.seats, ()), dict.fromkeys(self.seats, ())
        self._run, self._chosen, self._blind = self.setup(), None, set()
        self._held = self.blank()
        self._go_on(None)
        self._look()

    def on_done(self, statement, view):
        if isinstance(statement, _CHANGES):
            for player in self.seats:
                if self._can_watch(player, statement, view):
                    self.glimpses[player] += ((statement, sight.view(self.edition, view.state, player)),)
            self._held = dict(view.state)

    def _can_watch(self, player, statement, view):
        root = s.root_of(statement.target) if isinstance(statement, s.Assign | s.Include) else None
        if root is None:
            return True
        if isinstance(root, s.Name):
            return self.rules[root.text].seen_by == "all"
        rule = self.rules[root.name.text]
        return rule.seen_by == "all" or any(
            sight.sees(rule, owner, player) and value != self._held[rule.name.text][owner]
            for owner, value in view.state[rule.name.text].items()
        )

    def on_move(self, statement, watchers):
        for option in self._chosen or ():
            own = {one.name.text: one.source.span.text for one in option.arguments}
            is_first = (
                next(iter(one for one in s.descendants(option) if isinstance(one, s.Transfer)), None) is statement
            )
            if is_first and own.get(statement.cards.span.text) == statement.source.span.text == "me.hand":
                self._blind |= set(self.seats) - watchers

    def _go_on(self, move):
        self._passed = [found := step(self._run, move)]
        self._chosen = None
        while not isinstance(found, Fault | Choice) and not found.state["game_over"]:
            self._run = self.turn(found.state)
            self._passed.append(found := step(self._run))
        self.now = found
        if isinstance(found, Fault):
            raise found

    def _look(self):
        for found in self._passed:
            for player in self.seats:
                view = sight.view(self.edition, found.state, player)
                self.histories[player] += ((getattr(found, "actor", None), view),)

    def play(self, move, told):
        """`told` is the move as each seat was told it. That is all of an open move, unless it names a card that goes
        unseen from one pile to another. It returns whether it did."""
        choice, self._blind = self.now, set()
        self._chosen = options = [one for one in choice.options if one.name.text == move.split()[0]]
        self._go_on(move)
        hides_a_card = False
        for player, words in zip(self.seats, told, strict=True):
            if words != choice.seen_by(player, move):
                assert player.order != choice.actor and any(map(sight.may_move_cards, options)), (player, words)
                assert "?" in words.split()[1:] and words.split()[0] == move.split()[0], (player, words)
                hides_a_card = True
            assert player not in self._blind or player.order == choice.actor or "?" in words, (player, words)
            self.histories[player] += (words,)
        self._look()
        return hides_a_card
