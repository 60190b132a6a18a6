/* Loops, switches, jumps, and the order of effects. */
static int classify(long n) {
	int r = 0;
	switch (n) {
	case -3000000000: return -3;
	case -2 ... 1: r = 5;
	case 2: r++; break;
	default: r = 100;
	case 7: case 8: case 9: r += 7; break;
	case 11: { int inner = 4; r = inner; }
	}
	return r;
}

static int unsigned_cases(unsigned n) {
	switch (n) {
	case 0: return 1;
	case 0x7ffffff0 ... 0x80000010: return 2;
	case -1: return 3;
	}
	switch ((unsigned char)n) {}
	switch ((signed char)n) { default: break; case -2: return 4; case 254: return 5; }
	return 0;
}

static int unrolled(int count) {
	int sum = 0, rounds = (count + 3) / 4;
	switch (count % 4) {
		int skipped;
	case 0: do { sum += 1;
	case 3: sum *= 3;
	case 2: skipped = 2; sum += skipped;
	case 1: sum ^= 5;
		} while (--rounds > 0);
	}
	return sum;
}

static int tangled(int n) {
	int steps = 0;
	if (n & 1)
		goto odd;
	while (n > 0) {
		int late[2];
		steps += 2;
	odd:
		late[n & 1] = n;
		steps += late[n & 1];
		n -= 3;
		if (0) {
		never:
			return -steps;
		}
	}
	if (steps == 7)
		goto never;
	return steps;
	steps++;
	for (;;) {}
}

static int note(int *log, int digit) { *log = *log * 10 + digit; return digit; }

static void effects(CONTEXT, int a, int b) {
	int log = 0;
	put(note(&log, a) && note(&log, b));
	put(note(&log, a) || note(&log, b));
	put(!(a && b) ? note(&log, 3) : note(&log, 4));
	put((note(&log, 5), note(&log, 6)));
	put(note(&log, a) ?: 9);
	a ? (void)note(&log, 7) : (void)0;
	put(sizeof(note(&log, 8)) + (0 && note(&log, 8)) + (1 || note(&log, 8)));
	put(log);
	int slots[3] = {0}, i = 0;
	slots[i++] += 4;
	slots[i++]--;
	put(slots[0] * 100 + slots[1] * 10 + i);
	put(a = b = slots[2] = 6);
}

static int blocks(int n) {
	int sum = 0;
	for (int i = 0; i < 10; i += ({ int step = 1; if (i > 4) step++; step; })) {
		sum += 2 * ({ if (i == n) continue; if (i == n + 5) break; i; });
		sum += i > 7 && ({ if (n == 4) return -1; 1; });
	}
	return sum;
}

static void test(CONTEXT, long x, long y) {
	for (long n = -4; n < 13; n++)
		put(classify(n));
	put(classify(-3000000000 + (x & 1)));
	for (int n = -20; n < 20; n += 3)
		put(unsigned_cases(0x80000000 + n) * 10 + unsigned_cases(n));
	for (int n = 1; n < 10; n++)
		put(unrolled(n) + 1000 * tangled(n) + 1000000L * blocks(n));
	effects(context, x & 1, y & 2);
	int i = 0, j;
	do {
		if (i == 2) continue;
		for (j = 0; ; j++) {
			switch (j) { case 1: continue; case 2: break; }
			if (j > i) break;
			put(i * 10 + j);
		}
	} while (++i < 4);
	if (x & 1) if (y & 1) put(1); else put(2);
	if (x & 2) put(3); else if (x & 4) put(4); else if (x & 8) put(5); else put(6);
	if (__builtin_expect(x & 1, 0) || !__builtin_expect(y & 1, 1)) put(__builtin_expect(x, 1));
}
