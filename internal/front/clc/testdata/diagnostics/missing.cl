// What nothing defines is refused only where a kernel may come to it.
int absent(int n);
extern constant int table[];

int unused(void) { return absent(0); }

int helper(bool wanted, int n) {
	if (!wanted)
		return absent(n);
	return absent(n) + 1; // error: undefined reference to 'absent'
}

kernel void k(global int *p, int n) {
	if (0)
		__asm__("nop");
	if (n > 3)
		__asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(*p)); // error: inline assembly is not supported
	if (n > 2)
		asm("nop"); // error: inline assembly is not supported
	p[1] = table[n]; // error: undefined reference to 'table'
	p[2] = helper(true, n);
	if (n)
		goto inside;
	for (int i = 0; i < 2; i++)
	inside:
		p[3] = absent(3); // error: undefined reference to 'absent'
}
