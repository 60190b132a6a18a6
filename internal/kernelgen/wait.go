package kernelgen

// At most one work-item of a group waits, for one thing at a time, and only for a group that has
// already taken a lock or a ticket. What is left in memory does not depend on who came first.

const (
	fence       = "mem_fence(CLK_GLOBAL_MEM_FENCE);"
	fullBarrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
	word        = "volatile global uint *"
	chainLength = 96 // tickets; whoever draws a later one has nothing to do
)

// wait is rare in loops: on a busy machine, each turn at a lock may cost a time slice.
func (g *generator) wait() *node {
	if g.loops > choose(g.items <= 40, 1, 0) {
		return nil
	}
	var body *node
	switch g.IntN(5) {
	case 0:
		body = g.chain()
	case 1:
		body = g.lookBack()
	case 2:
		body = g.critical(g.spinLock())
	default:
		body = g.critical(g.ticketLock())
	}
	return line("{\n$1w = ($1)(out + $2);\n$3}", word, g.reserve(4*(2+2*chainLength)), body)
}

// poll gives a pattern that reads the word at $1 and leaves it as it is.
func (g *generator) poll() string {
	poll := oneOf(g, "atomic_add($1, 0)", "atomic_sub($1, 0)", "atomic_or($1, 0)", "atomic_xor($1, 0)", "atomic_and($1, ~0u)", "atomic_max($1, 0u)",
		"atomic_min($1, ~0u)", "atomic_cmpxchg($1, 0, 0)", "atomic_add($1, n > 40)", "*($1)", "*($1)", "*($1)")
	if g.generic && g.chance(40) {
		poll = "atomic_load_explicit((volatile global atomic_uint *)($1), " + oneOf(g, "memory_order_relaxed", "memory_order_acquire") + ", memory_scope_device)"
	}
	if g.chance(20) {
		return g.function(uintType, text("$p, int n", word), text("return $;", text(poll, "p"))) + "($1, n)"
	}
	return poll
}

// waitLoops go round until $1 holds, which reaches their exit by data, by control or through memory. $2 is a fresh name.
var waitLoops = []string{
	"while (!($1));",
	"while (!($1));",
	"do {\n" + fence + "\n} while (!($1));",
	"for (;;) if ($1) break;",
	"$2: if (!($1)) goto $2;",
	"for (int done = 0; !done;) done = $1;",
	"for (int done = 0; !done;) for (int k = 0; k < 3 && !done; k++) done = $1;",
	"for (int k = 0; k < 2; k++) if (k == 0 && !($1)) k--;",
	"for (int state = 0; state != 2;) switch (state) {\ncase 0: if ($1) state = 1; break;\ndefault: state = 2;\n}",
	"for (int done[8] = {0}; !done[n & 7];) done[n % 8] = $1;",
	"for (uint delay = 1; !($1); delay = delay * 2 % 61) for (volatile uint k = 0; k < delay; k++);",
	"if (ticket & 1) goto $2_b;\n$2_a: if ($1) goto $2_c;\n$2_b: if (!($1)) goto $2_a;\n$2_c:;",
}

// until waits for a condition of w and ticket, in one of the shapes that a loop can have.
func (g *generator) until(done *node) *node {
	loop := text(oneOf(g, waitLoops...), done, g.fresh("l"))
	if g.chance(10) {
		try := g.function("void", text("$w, uint ticket, int n, int *done", word), text("*done = $;", done))
		loop = text("for (int done = 0; !done;) $(w, ticket, n, &done);", try)
	}
	if g.chance(30) {
		return text("$(w, ticket, n);", g.function("void", text("$w, uint ticket, int n", word), loop))
	}
	return loop
}

// publish gives a statement that changes a word which nobody else is changing.
func (g *generator) publish(at, value string) *node {
	return text(fence+"\n"+oneOf(g, "atomic_xchg($1, $2);", "atomic_xchg($1, $2);", "atomic_add($1, ($2) - *($1));", "*($1) = $2;"), at, value)
}

// lock is taken by a statement, and then a condition that is tried until it holds.
type lock struct{ ask, try, release *node }

func (g *generator) ticketLock() lock {
	return lock{
		text("ticket = $;\n", oneOf(g, "atomic_inc(w)", "atomic_add(w, 1)", "-atomic_dec(w)")),
		text("$ $ ticket", text(g.poll(), "w + 1"), oneOf(g, "==", ">=")),
		oneOf(g, text(fence+"\natomic_inc(w + 1);"), g.publish("w + 1", "ticket + 1")),
	}
}

func (g *generator) spinLock() lock {
	if g.chance(20) { // the word is odd while the lock is held
		try := text("!((ticket = $) & 1) && atomic_cmpxchg(w, ticket, ticket + 1) == ticket", text(g.poll(), "w"))
		return lock{&node{}, try, text(fence + "\natomic_inc(w);")}
	}
	try := text("$ == 0", oneOf(g, "atomic_cmpxchg(w, 0, 1)", "atomic_xchg(w, 1)", "atomic_or(w, 1)", "atomic_max(w, 1u)",
		"atomic_min((volatile global int *)w, -1)", "atomic_inc(w)", "atomic_dec(w)", "atomic_add(w, 1)", "atomic_sub(w, 1)"))
	if g.generic && g.chance(50) {
		const object = "(volatile global atomic_uint *)w"
		try = oneOf(g, text("!atomic_flag_test_and_set((volatile global atomic_flag *)w)"), text("atomic_exchange($, 1) == 0", object),
			text("(ticket = 0, atomic_compare_exchange_$($, &ticket, 1))", oneOf(g, "weak", "strong"), object))
	} else if g.chance(15) {
		try = text("$ == 0", oneOf(g, "atom_cmpxchg((volatile global ulong *)w, 0, 1)", "atomic_xchg((volatile global float *)w, 1.0f)"))
	}
	if g.chance(30) {
		try = text("$ == 0 && $", text(g.poll(), "w"), try)
	}
	return lock{&node{}, try, text(fence + "\n" + oneOf(g, "atomic_xchg(w, 0);", "atomic_and(w, 0);"))}
}

// critical has the leader, or its whole group, update memory that only a lock protects.
func (g *generator) critical(l lock) *node {
	update := text("$ $;", oneOf(g, "+=", "^="), g.expr(uintType, 1))
	if !g.together || !g.Barriers || g.chance(30) {
		return text("if ($) {\nuint ticket = 0;\n$$\n$\nw[2] $\n$\n}\n", g.leader, l.ask, g.until(l.try), fence, update, l.release)
	}
	acquire := text("if ($) {\n$$\n}\n$", g.leader, l.ask, g.until(l.try), fullBarrier)
	if g.chance(30) { // the whole group goes round with the leader
		acquire = text("if ($1) {\n$2}\ndo {\n$3\nif ($1) granted = $4;\n$3\n} while (!granted);", g.leader, l.ask, fullBarrier, l.try)
	}
	return text("uint ticket = 0;\n$\nw[2 + me] $\n$\nif ($) {\n$\n}\n", acquire, update, fullBarrier, g.leader, l.release)
}

// withTicket has the leader draw a ticket and do a step with it, perhaps between barriers.
func (g *generator) withTicket(step *node) *node {
	between := choose(g.together && g.Barriers && g.chance(60), fullBarrier+"\n", "")
	return text("uint ticket = 0;\nif ($1) ticket = atomic_inc(w);\n$2if ($1 && ticket < $3) {\nuint own = in[ticket] + n, before = 0;\n$4\n}\n$2",
		g.leader, between, chainLength, step)
}

// chain is a scan in which each ticket waits for the total of the one before.
func (g *generator) chain() *node {
	return g.withTicket(text("if (ticket > 0) {\n$\n$\nbefore = w[2 * ticket + 1];\n}\nw[2 * ticket + 3] = before + own;\n$",
		g.until(text("$ != 0", text(g.poll(), "w + 2 * ticket"))), fence, g.publish("w + 2 * ticket + 2", "1")))
}

// lookBack is a scan in which each ticket sums those before it, back to one that knows its total.
// The low bits of a word say what it holds: 1 for a ticket's own part, and 2 for its total.
func (g *generator) lookBack() *node {
	const mine = "w + 1 + ticket"
	look := oneOf(g, "for (uint at = ticket; at > 0; at--) {\nuint seen;\nwhile ((seen = $) == 0);\nbefore += seen >> 2;\nif (seen & 2) break;\n}",
		"for (uint at = ticket; at > 0;) {\nuint seen = $;\nbefore += seen >> 2;\nat = seen & 2 ? 0 : at - (seen & 1);\n}")
	return g.withTicket(text("$\n$\n$", g.publish(mine, "own << 2 | 1"), text(look, text(g.poll(), "w + at")), g.publish(mine, "(before + own) << 2 | 2")))
}
