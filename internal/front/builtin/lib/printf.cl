// What the overloads of printf call. See launch.PrintBuffer for the layout.

//@
global ulong *__print_buffer(void) = printbuffer;

// Gives where the items of a new record go, or null if there is no room.
global ulong *__print_claim(ulong words) {
	global ulong *buffer = __print_buffer();
	ulong at = atom_add(buffer + 1, words);
	if (at + words > buffer[0])
		return 0;
	buffer[2 + at] = words;
	return buffer + 3 + at;
}

//@ A=readable
__attribute__((noinline)) uint __string_length(const $A char *s) {
	uint n = 0;
	while (s && s[n])
		n++;
	return n;
}

__attribute__((noinline)) global ulong *__print_string(global ulong *p, ulong tag, const $A char *s, uint n) {
	*p++ = tag | (ulong)n << 32;
	for (uint i = 0; i < n; i++)
		((global char *)p)[i] = s[i];
	return p + (n + 7) / 8;
}
