/* Work for the optimiser. PART is a number, and makes each copy's code and names its own. */
#define PASTE(a, b, c) a##b##_##c
#define NAME(part, n) PASTE(ballast_, part, n)
#define MIX(n) state = (state ^ (state >> (n % 13 + 3))) * (2654435761u + PART) + table[state & 63];
#define PASS(n)                                                     \
  unsigned NAME(PART, n)(unsigned *table, unsigned state) {         \
    for (unsigned round = 0; round < table[0]; round++) {           \
      MIX(n) MIX(n + 1) MIX(n + 2) MIX(n + 3) table[round] = state; \
    }                                                               \
    return state;                                                   \
  }
#define EIGHT(n) PASS(n##0) PASS(n##1) PASS(n##2) PASS(n##3) PASS(n##4) PASS(n##5) PASS(n##6) PASS(n##7)

EIGHT(1) EIGHT(2) EIGHT(3)
