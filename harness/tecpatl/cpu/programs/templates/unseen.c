// Sorting, divisors, digits and modular powers, on data from SEED. CoreMark's timed part never
// divides, so this is what keeps a divider from becoming slower for free.
enum { COUNT = 64 };

static unsigned values[COUNT];
static volatile unsigned result;

__attribute__((noinline)) static unsigned common_divisor(unsigned a, unsigned b) {
  while (b) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

__attribute__((noinline)) static int digit_sum(int value, int base) {
  int sum = 0;
  for (; value; value /= base) sum += value % base;
  return sum;
}

__attribute__((noinline)) static unsigned power(unsigned base, unsigned exponent, unsigned modulus) {
  unsigned product = 1;
  for (; exponent; exponent >>= 1) {
    if (exponent & 1) product = product * base % modulus;
    base = base * base % modulus;
  }
  return product;
}

static void sort(void) {
  for (int i = 1; i < COUNT; i++) {
    unsigned value = values[i];
    int place = i;
    for (; place && values[place - 1] > value; place--) values[place] = values[place - 1];
    values[place] = value;
  }
}

int main(void) {
  result = SEED;
  unsigned state = result;
  for (int pass = 0; pass < 8; pass++) {
    for (int i = 0; i < COUNT; i++) values[i] = state = state * 1664525u + 1013904223u;
    sort();
    for (int i = 0; i < COUNT; i += 16) {
      result = common_divisor(values[i], values[i + 1] >> pass);
      result = digit_sum((int)values[i + 2], 3 + (values[i + 3] >> 8 & 15));
      result = power(values[i + 4] >> 16, values[i + 5] >> 8 & 255, values[i + 6] >> 16 | 3);
    }
  }
  return 0;
}
