"""The back end's intrinsics in LLVM. They reach the rules through pointers in the back end's registers, so a kernel is
compiled once and serves every program with the same size of cell."""

from collections.abc import Iterator
from enum import IntEnum
from string import Template

from fuzznet_rules.backends.protocol import FINISH, GOLDEN, ROW, SPREAD, Register


class Link(IntEnum):
    """The registers after `Register`: facts about the program, and addresses of its functions and tables."""

    WORDS = len(Register)
    OVER = WORDS + 1
    UNEVEN = WORDS + 2
    PROBES = WORDS + 3
    RATINGS = WORDS + 4
    START = WORDS + 5
    RESUME = WORDS + 6
    PLAY = WORDS + 7
    MOVES = WORDS + 8
    ACTOR = WORDS + 9
    WEIGHT = WORDS + 10
    TIDY = WORDS + 11
    KIND = WORDS + 12


_FUNCTIONS = """
i64 @get(ptr %buffer, i64 %index)
  %address = getelementptr i64, ptr %buffer, i64 %index
  %value = load i64, ptr %address
  ret i64 %value

ptr @link(ptr %buffer, i64 %index)
  %address = getelementptr i64, ptr %buffer, i64 %index
  %value = load ptr, ptr %address
  ret ptr %value

ptr @position(ptr %e, ptr %arena, i64 %slot)
  %words = call i64 @get(ptr $facts, i64 $WORDS)
  %offset = mul i64 %words, %slot
  %s = getelementptr i64, ptr %arena, i64 %offset
  ret ptr %s

i64 @step(ptr %e, ptr %arena, i64 %slot, ptr %moves, i64 %move, i64 %link)
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %function = call ptr @link(ptr $facts, i64 %link)
  %count = call i64 %function(ptr %e, ptr %s, ptr %moves, i64 %move)
  ret i64 %count

i64 @ask(ptr %e, ptr %arena, i64 %slot, ptr %table, i64 %index)
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %function = call ptr @link(ptr %table, i64 %index)
  %value = call i64 %function(ptr %e, ptr %s)
  ret i64 %value

i64 @ask_about(ptr %e, ptr %arena, i64 %slot, i64 %move, ptr %table, i64 %index)
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %function = call ptr @link(ptr %table, i64 %index)
  %value = call i64 %function(ptr %e, ptr %s, i64 %move)
  ret i64 %value

i64 @scramble(i64 %a)
  %b = lshr i64 %a, 30
  %c = xor i64 %a, %b
  %d = mul i64 %c, $SPREAD
  %f = lshr i64 %d, 27
  %g = xor i64 %d, %f
  %h = mul i64 %g, $FINISH
  %i = lshr i64 %h, 31
  %j = xor i64 %h, %i
  ret i64 %j

i64 @random(ptr %e)
  %address = getelementptr i64, ptr %e, i64 $RANDOM
  %old = load i64, ptr %address
  %new = add i64 %old, $GOLDEN
  store i64 %new, ptr %address
  %ahead = getelementptr i64, ptr %e, i64 $AHEAD
  %word = load i64, ptr %ahead
  %next = call i64 @scramble(i64 %new)
  store i64 %next, ptr %ahead
  ret i64 %word

i64 @mix(i64 %first, i64 %second)
  %a = add i64 %first, $GOLDEN
  %b = call i64 @scramble(i64 %a)
  %c = add i64 %b, %second
  %d = call i64 @scramble(i64 %c)
  %result = lshr i64 %d, 1
  ret i64 %result

ptr @row({ptr, i64} %buffer, i64 %at)
  %first = extractvalue {ptr, i64} %buffer, 0
  %address = getelementptr double, ptr %first, i64 %at
  ret ptr %address

void @add_row({ptr, i64} %target, i64 %to, {ptr, i64} %source, i64 %start, double %times)
  %t = call ptr @row({ptr, i64} %target, i64 %to)
  %s = call ptr @row({ptr, i64} %source, i64 %start)
  %old = load $row, ptr %t, align 8
  %more = load $row, ptr %s, align 8
  %one = insertelement $row poison, double %times, i64 0
  %all = shufflevector $row %one, $row poison, <$ROW x i32> zeroinitializer
  %scaled = fmul $row %all, %more
  %new = fadd $row %old, %scaled
  store $row %new, ptr %t, align 8
  ret void

double @dot({ptr, i64} %first, i64 %at, {ptr, i64} %second, i64 %start)
  %f = call ptr @row({ptr, i64} %first, i64 %at)
  %s = call ptr @row({ptr, i64} %second, i64 %start)
  %one = load $row, ptr %f, align 8
  %other = load $row, ptr %s, align 8
  %sums$ROW = fmul $row %one, %other
$halving
  %result = extractelement <1 x double> %sums1, i64 0
  ret double %result

i64 @backend.start(ptr %e, ptr %arena, i64 %slot, ptr %moves)
  %count = call i64 @step(ptr %e, ptr %arena, i64 %slot, ptr %moves, i64 0, i64 $START)
  ret i64 %count

i64 @backend.resume(ptr %e, ptr %arena, i64 %slot, ptr %moves)
  %count = call i64 @step(ptr %e, ptr %arena, i64 %slot, ptr %moves, i64 0, i64 $RESUME)
  ret i64 %count

i64 @backend.play(ptr %e, ptr %arena, i64 %slot, i64 %move, ptr %moves)
  %count = call i64 @step(ptr %e, ptr %arena, i64 %slot, ptr %moves, i64 %move, i64 $PLAY)
  ret i64 %count

i64 @backend.moves(ptr %e, ptr %arena, i64 %slot, ptr %moves)
  %count = call i64 @step(ptr %e, ptr %arena, i64 %slot, ptr %moves, i64 0, i64 $MOVES)
  ret i64 %count

i64 @backend.cell(ptr %e, ptr %arena, i64 %slot, i64 %cell)
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %address = getelementptr $cell, ptr %s, i64 %cell
  %narrow = load $cell, ptr %address
  %value = $widen $cell %narrow to i64
  ret i64 %value

i1 @backend.is_over(ptr %e, ptr %arena, i64 %slot)
  %pause = call i64 @backend.cell(ptr %e, ptr %arena, i64 %slot, i64 0)
  %cell = call i64 @get(ptr $facts, i64 $OVER)
  %over = call i64 @backend.cell(ptr %e, ptr %arena, i64 %slot, i64 %cell)
  %resting = icmp eq i64 %pause, 0
  %set = icmp ne i64 %over, 0
  %both = and i1 %resting, %set
  ret i1 %both

i1 @backend.uneven(ptr %e, ptr %arena, i64 %slot)
  %pause = call i64 @backend.cell(ptr %e, ptr %arena, i64 %slot, i64 0)
  %table = call ptr @link(ptr $facts, i64 $UNEVEN)
  %entry = call i64 @get(ptr %table, i64 %pause)
  %set = icmp ne i64 %entry, 0
  ret i1 %set

i64 @backend.actor(ptr %e, ptr %arena, i64 %slot)
  %value = call i64 @ask(ptr %e, ptr %arena, i64 %slot, ptr $facts, i64 $ACTOR)
  ret i64 %value

void @backend.tidy(ptr %e, ptr %arena, i64 %slot)
  call i64 @ask(ptr %e, ptr %arena, i64 %slot, ptr $facts, i64 $TIDY)
  ret void

i64 @backend.probe(ptr %e, i64 %number, ptr %arena, i64 %slot)
  %table = call ptr @link(ptr %e, i64 $PROBES)
  %value = call i64 @ask(ptr %e, ptr %arena, i64 %slot, ptr %table, i64 %number)
  ret i64 %value

i64 @backend.survey(ptr %e, i64 %number, ptr %arena, i64 %slot, ptr %values)
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %table = call ptr @link(ptr %e, i64 $PROBES)
  %function = call ptr @link(ptr %table, i64 %number)
  %count = call i64 %function(ptr %e, ptr %s, ptr %values)
  ret i64 %count

i64 @backend.weight(ptr %e, ptr %arena, i64 %slot, i64 %move)
  %value = call i64 @ask_about(ptr %e, ptr %arena, i64 %slot, i64 %move, ptr $facts, i64 $WEIGHT)
  ret i64 %value

i64 @backend.rating(ptr %e, ptr %arena, i64 %slot, i64 %move, i64 %strategy)
  %table = call ptr @link(ptr %e, i64 $RATINGS)
  %value = call i64 @ask_about(ptr %e, ptr %arena, i64 %slot, i64 %move, ptr %table, i64 %strategy)
  ret i64 %value

i64 @backend.kind(ptr %e, i64 %move)
  %function = call ptr @link(ptr $facts, i64 $KIND)
  %value = call i64 %function(i64 %move)
  ret i64 %value

void @backend.copy(ptr %e, ptr %target, i64 %target_slot, ptr %source, i64 %source_slot)
  %to = call ptr @position(ptr %e, ptr %target, i64 %target_slot)
  %from = call ptr @position(ptr %e, ptr %source, i64 %source_slot)
  %words = call i64 @get(ptr $facts, i64 $WORDS)
  %bytes = shl i64 %words, 3
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void

i1 @backend.same(ptr %e, ptr %first, i64 %first_slot, ptr %second, i64 %second_slot)
  %a = call ptr @position(ptr %e, ptr %first, i64 %first_slot)
  %b = call ptr @position(ptr %e, ptr %second, i64 %second_slot)
  %words = call i64 @get(ptr $facts, i64 $WORDS)
  %bytes = shl i64 %words, 3
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %bytes)
  %same = icmp eq i32 %order, 0
  ret i1 %same

i64 @backend.hash(ptr %e, ptr %arena, i64 %slot)
entry:
  %s = call ptr @position(ptr %e, ptr %arena, i64 %slot)
  %words = call i64 @get(ptr $facts, i64 $WORDS)
  br label %loop
loop:
  %at = phi i64 [0, %entry], [%next, %loop]
  %state = phi i64 [0, %entry], [%folded, %loop]
  %word = call i64 @get(ptr %s, i64 %at)
  %joined = xor i64 %state, %word
  %spread = mul i64 %joined, $GOLDEN
  %high = lshr i64 %spread, 32
  %folded = xor i64 %spread, %high
  %next = add i64 %at, 1
  %more = icmp ult i64 %next, %words
  br i1 %more, label %loop, label %done
done:
  %scrambled = call i64 @scramble(i64 %folded)
  %result = lshr i64 %scrambled, 1
  ret i64 %result

i1 @backend.faulted(ptr %e)
  %site = call i64 @get(ptr %e, i64 $SITE)
  %set = icmp ne i64 %site, 0
  ret i1 %set

void @backend.clear_fault(ptr %e)
  %address = getelementptr i64, ptr %e, i64 $SITE
  store i64 0, ptr %address
  ret void

void @backend.seed(ptr %e, i64 %seed)
  %address = getelementptr i64, ptr %e, i64 $RANDOM
  %state = call i64 @scramble(i64 %seed)
  store i64 %state, ptr %address
  call i64 @random(ptr %e)
  ret void

i64 @backend.below(ptr %e, i64 %limit)
  %word = call i64 @random(ptr %e)
  %a = zext i64 %word to i128
  %b = zext i64 %limit to i128
  %product = mul i128 %a, %b
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result

double @backend.uniform(ptr %e)
  %word = call i64 @random(ptr %e)
  %top = lshr i64 %word, 11
  %whole = sitofp i64 %top to double
  %result = fmul double %whole, 0x3CA0000000000000
  ret double %result
"""


def _halving(width: int) -> Iterator[str]:
    """Adds one half of `%sums` to the other, until one number is left."""
    while (half := width // 2) > 0:
        whole = f"<{width} x double>"
        for name, start in (("low", 0), ("high", half)):
            places = ", ".join(f"i32 {at}" for at in range(start, start + half))
            yield f"  %{name}{half} = shufflevector {whole} %sums{width}, {whole} poison, <{half} x i32> <{places}>"
        yield f"  %sums{half} = fadd <{half} x double> %low{half}, %high{half}"
        width = half


def definitions(cell: str, facts: str = "%e") -> dict[str, str]:
    """The LLVM text of each function, by name, for cells of the LLVM type `cell`. `facts` is the address of the
    registers, or of a constant that holds those of them that never change."""
    registers = {register.name: register.value for group in (Register, Link) for register in group}
    widen = "bitcast" if cell == "i64" else "sext"
    rows = {"ROW": ROW, "row": f"<{ROW} x double>", "halving": "\n".join(_halving(ROW))}
    text = Template(_FUNCTIONS).substitute(
        registers | rows, cell=cell, facts=facts, widen=widen, GOLDEN=GOLDEN, SPREAD=SPREAD, FINISH=FINISH
    )
    found = {
        "llvm.memmove": "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)",
        "memcmp": "declare i32 @memcmp(ptr, ptr, i64)",
    }
    for function in text.strip().split("\n\n"):
        heading, body = function.split("\n", 1)
        name = heading[heading.index("@") + 1 : heading.index("(")]
        found[name] = f"define internal {heading} alwaysinline nounwind {{\n{body}\n}}"
    return found
