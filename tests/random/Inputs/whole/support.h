// What every random program may use. `code` is an element's size in bytes, plus 10 if it is real,
// plus 100 if it may hold NaN, an infinity or a zero whose sign matters.
#include <math.h>
#include <stdlib.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

enum { TWO = 2 };

#ifdef __cplusplus
extern "C" {
#endif
int opaque(int value);
double not_a_number(void);
void fill(int label, int code, int count, void *data);
void show(int label, int code, int count, const void *data);
void show_scalar(int label, double value);
extern int queue1, queue2, queue3;
#ifdef __cplusplus
}
#endif
