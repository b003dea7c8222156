// Go's assembler has no names for these. Each takes the numbers of vector registers, the result last, and works on 16 bytes.
#define ABOVE(a, b, to)        WORD $(0x6e203400 | (b)<<16 | (a)<<5 | (to)) // CMHI: where a > b
#define ABOVE_SIGNED(a, b, to) WORD $(0x4e203400 | (b)<<16 | (a)<<5 | (to)) // CMGT
#define NEGATIVE(a, to)        WORD $(0x4e20a800 | (a)<<5 | (to))           // CMLT with zero
#define LESS_OR_ZERO(a, b, to) WORD $(0x6e202c00 | (b)<<16 | (a)<<5 | (to)) // UQSUB: a - b, but no less than 0
#define NARROW(a, to)          WORD $(0x0f0c8400 | (a)<<5 | (to))           // SHRN by 4

// MASK gives a register four bits for each byte of V1, which are all ones or all zeros.
#define MASK(to) \
	NARROW(1, 1); \
	FMOVD F1, to

// FIRST turns a mask into the place of its first byte, or 16.
#define FIRST(mask, to) \
	RBIT mask, to; \
	CLZ  to, to;   \
	LSR  $2, to
