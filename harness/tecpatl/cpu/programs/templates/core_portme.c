#include <stdarg.h>

#include "coremark.h"

#define UART (*(volatile uint8_t *)0x10000000)
#define START_MARKER (*(volatile uint32_t *)0x10000100)
#define STOP_MARKER (*(volatile uint32_t *)0x10000104)

/* The performance run's seeds, the iterations, and 0 for all three algorithms. */
volatile ee_s32 seed1_volatile = 0;
volatile ee_s32 seed2_volatile = 0;
volatile ee_s32 seed3_volatile = 0x66;
volatile ee_s32 seed4_volatile = ITERATIONS;
volatile ee_s32 seed5_volatile = 0;
ee_u32 default_num_contexts = 1;

void portable_init(core_portable *port, int *argc, char *argv[]) {}
void portable_fini(core_portable *port) {}

/* The bench counts the cycles between the markers. The program has no clock, so it prints no
   time and objects that the run was under ten seconds, which is true. */
void start_time(void) { START_MARKER = 1; }
void stop_time(void) { STOP_MARKER = 1; }
CORE_TICKS get_time(void) { return 0; }
secs_ret time_in_secs(CORE_TICKS ticks) { return 0; }

static void print_number(uint32_t value, uint32_t base, int width) {
  if (value >= base || width > 1) print_number(value / base, base, width - 1);
  UART = "0123456789abcdef"[value % base];
}

/* CoreMark uses only %s, %d, %u, %lu and %04x, and no negative number. */
int ee_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') {
      UART = *format;
      continue;
    }
    int width = 0;
    while (*++format == 'l' || (*format >= '0' && *format <= '9'))
      if (*format != 'l') width = 10 * width + *format - '0';
    if (*format == 's')
      for (const char *text = va_arg(arguments, const char *); *text; text++) UART = *text;
    else
      print_number(va_arg(arguments, uint32_t), *format == 'x' ? 16 : 10, width);
  }
  va_end(arguments);
  return 0;
}

/* The compiler may call these, even in a freestanding program. */
void *memset(void *target, int value, size_t size) {
  for (uint8_t *byte = target; size--;) *byte++ = value;
  return target;
}

void *memcpy(void *target, const void *source, size_t size) {
  for (size_t i = 0; i < size; i++) ((uint8_t *)target)[i] = ((const uint8_t *)source)[i];
  return target;
}
