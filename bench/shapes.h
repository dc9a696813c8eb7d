/* Kernels of other shapes, in plain OpenACC and at sizes that are not round. Each reads one array
   and writes another. The same source, run on the host, is the check for both programs. */
#define SHAPE(name, T)                                                                             \
  static void name(int n, const T *__restrict in, T *__restrict out, int device)

SHAPE(stencil27, float) {
#pragma acc parallel loop collapse(3) if (device)
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        float s = 0;
        for (int c = -1; c <= 1; c++)
          for (int b = -1; b <= 1; b++)
            for (int a = -1; a <= 1; a++)
              s += (a || b || c ? 0.03f : 0.22f) * in[((k + c) * n + j + b) * n + i + a];
        out[(k * n + j) * n + i] = s;
      }
}

/* One D2Q9 step on a periodic grid: pull, then relax. */
#define LBM_CELL(i, j)                                                                             \
  int w = i ? i - 1 : n - 1, e = i < n - 1 ? i + 1 : 0, s = j ? j - 1 : n - 1,                     \
      t = j < n - 1 ? j + 1 : 0, m = n * n;                                                        \
  float f[9] = {in[j * n + i],         in[m + j * n + w],     in[2 * m + s * n + i],               \
                in[3 * m + j * n + e], in[4 * m + t * n + i], in[5 * m + s * n + w],               \
                in[6 * m + s * n + e], in[7 * m + t * n + e], in[8 * m + t * n + w]};              \
  float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];                        \
  float x = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho;                                       \
  float y = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;                                       \
  float u[9] = {0, x, y, -x, -y, x + y, y - x, -x - y, x - y};                                     \
  for (int q = 0; q < 9; q++) {                                                                    \
    float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;                               \
    float rest = weight * rho * (1 + 3 * u[q] + 4.5f * u[q] * u[q] - 1.5f * (x * x + y * y));      \
    out[q * m + j * n + i] = f[q] + 0.6f * (rest - f[q]);                                          \
  }
SHAPE(lbm, float) {
#pragma acc parallel loop collapse(2) if (device)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      LBM_CELL(i, j)
    }
}

/* The Thomas algorithm down each of n columns. `out` holds the solution, then the factors. */
enum { HEIGHT = 60 };
#define SOLVE_COLUMN(i)                                                                            \
  int m = n * HEIGHT;                                                                              \
  double c = 0, d = 0;                                                                             \
  for (int k = 0; k < HEIGHT; k++) {                                                               \
    double below = in[k * n + i], pivot = 1 / (4 + in[m + k * n + i] + below * c);                 \
    out[m + k * n + i] = c = -in[2 * m + k * n + i] * pivot;                                       \
    out[k * n + i] = d = (in[3 * m + k * n + i] + below * d) * pivot;                              \
  }                                                                                                \
  for (int k = HEIGHT - 2; k >= 0; k--)                                                            \
    out[k * n + i] = d = out[k * n + i] - out[m + k * n + i] * d;
SHAPE(tridiagonal, double) {
#pragma acc parallel loop if (device)
  for (int i = 0; i < n; i++) {
    SOLVE_COLUMN(i)
  }
}

SHAPE(triangle, double) {
#pragma acc parallel loop if (device)
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j <= i; j++)
      out[i * n + j] = in[i * n + j] + in[i] * in[j];
}

SHAPE(column_sums, double) {
#pragma acc parallel loop if (device)
  for (int i = 0; i < n; i++) {
    double s = 0;
#pragma acc loop reduction(+ : s)
    for (int j = 0; j < n; j++)
      s += in[j * n + i];
    out[i] = s;
  }
}

SHAPE(gemv, float) {
#pragma acc parallel loop if (device)
  for (int i = 0; i < n; i++) {
    float s = 0;
#pragma acc loop reduction(+ : s)
    for (int j = 0; j < n; j++)
      s += in[(i + 1) * n + j] * in[j];
    out[i] = s;
  }
}

enum { LINKS = 100 };
SHAPE(chain, double) {
  for (int link = 0; link < LINKS; link++) {
#pragma acc parallel loop if (device)
    for (int i = 0; i < n; i++)
      out[n + i] = in[i] + (link ? 0.5 * out[i] : 0);
#pragma acc parallel loop if (device)
    for (int i = 0; i < n; i++)
      out[i] = 0.5 * (out[n + i] + out[2 * n - 1 - i]);
  }
}

/* The Laplacian on n spectral elements. `in` has the derivative matrix, the values and the factors.
 */
enum { NODES = 8, CUBE = NODES * NODES * NODES };
SHAPE(spectral, double) {
  double r[NODES][NODES][NODES], s[NODES][NODES][NODES], t[NODES][NODES][NODES];
#pragma acc parallel loop gang private(r, s, t) if (device)
  for (int e = 0; e < n; e++) {
    const double *u = in + (1 + e) * CUBE, *g = u + n * CUBE;
#pragma acc loop vector collapse(3)
    for (int k = 0; k < NODES; k++)
      for (int j = 0; j < NODES; j++)
        for (int i = 0; i < NODES; i++) {
          double x = 0, y = 0, z = 0, factor = g[(k * NODES + j) * NODES + i];
          for (int l = 0; l < NODES; l++) {
            x += in[l * NODES + i] * u[(k * NODES + j) * NODES + l];
            y += in[l * NODES + j] * u[(k * NODES + l) * NODES + i];
            z += in[l * NODES + k] * u[(l * NODES + j) * NODES + i];
          }
          r[k][j][i] = factor * x, s[k][j][i] = factor * y, t[k][j][i] = factor * z;
        }
#pragma acc loop vector collapse(3)
    for (int k = 0; k < NODES; k++)
      for (int j = 0; j < NODES; j++)
        for (int i = 0; i < NODES; i++) {
          double w = 0;
          for (int l = 0; l < NODES; l++)
            w += in[i * NODES + l] * r[k][j][l] + in[j * NODES + l] * s[k][l][i] +
                 in[k * NODES + l] * t[l][j][i];
          out[e * CUBE + (k * NODES + j) * NODES + i] = w;
        }
  }
}

/* Variables, so that the compilers do not see them. */
int shape_radius = 4, shape_width = 1000, shape_tile = 32, shape_short = 5;

/* A star stencil, with its weights at the start of `in`. */
SHAPE(star, float) {
  int radius = shape_radius;
#pragma acc parallel loop collapse(3) if (device)
  for (int k = radius; k < n - radius; k++)
    for (int j = radius; j < n - radius; j++)
      for (int i = radius; i < n - radius; i++) {
        int p = (k * n + j) * n + i;
        float s = in[0] * in[p];
        for (int r = 1; r <= radius; r++)
          s += in[r] * (in[p - r] + in[p + r] + in[p - r * n] + in[p + r * n] + in[p - r * n * n] +
                        in[p + r * n * n]);
        out[p] = s;
      }
}

SHAPE(softmax, float) {
  int width = shape_width;
#pragma acc parallel loop if (device)
  for (int row = 0; row < n; row++) {
    float most = -INFINITY, sum = 0;
#pragma acc loop reduction(max : most)
    for (int i = 0; i < width; i++)
      most = fmaxf(most, in[row * width + i]);
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < width; i++)
      sum += out[row * width + i] = expf(in[row * width + i] - most);
#pragma acc loop
    for (int i = 0; i < width; i++)
      out[row * width + i] /= sum;
  }
}

/* Its sum has no clause, and so keeps its order. */
SHAPE(normalize, float) {
  int width = shape_width;
#pragma acc parallel loop if (device)
  for (int row = 0; row < n; row++) {
    float sum = 0;
    for (int i = 0; i < width; i++)
      sum += in[row * width + i];
    for (int i = 0; i < width; i++)
      out[row * width + i] = in[row * width + i] / sum;
  }
}

SHAPE(row_scan, float) {
  int width = shape_width;
#pragma acc parallel loop if (device)
  for (int row = 0; row < n; row++) {
    out[row * width] = in[row * width];
    for (int i = 1; i < width; i++)
      out[row * width + i] = out[row * width + i - 1] + in[row * width + i];
  }
}

SHAPE(short_rows, float) {
  int width = shape_short;
#pragma acc parallel loop if (device)
  for (int row = 0; row < n; row++) {
    float sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < width; i++)
      sum += in[row * width + i];
    out[row] = sum;
  }
}

/* A transposition and a copy, in tiles for a CPU's cache. Loads and stores both cross. */
SHAPE(hand_tiled, double) {
  int tile = shape_tile;
  double *__restrict copy = out + n * n;
#pragma acc parallel loop collapse(2) if (device)
  for (int top = 0; top < n; top += tile)
    for (int left = 0; left < n; left += tile)
      for (int i = top; i < (top + tile < n ? top + tile : n); i++)
        for (int j = left; j < (left + tile < n ? left + tile : n); j++) {
          double value = in[j * n + i];
          out[i * n + j] = value;
          copy[j * n + i] = value + 1;
        }
}

/* Swaps the two outer dimensions of an array, from one flat index. */
SHAPE(unflatten, float) {
  int depth = shape_short;
#pragma acc parallel loop if (device)
  for (int p = 0; p < n * depth * n; p++)
    out[p] = in[(p / n % depth * n + p / n / depth) * n + p % n];
}

/* Four constructs, which the twin fuses by hand. */
SHAPE(passes, double) {
  double *a = out, *b = out + n;
  for (int i = 0; !device && i < n; i++) {
    a[i] = 2 * in[i] * (3 * in[i]);
    b[i] = 3 * in[i] + a[i];
  }
  if (!device)
    return;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = 2 * in[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    b[i] = a[i] + in[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] *= b[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    b[i] += a[i];
}

/* name, type, n, elements in, elements out */
#define SHAPES(X)                                                                                  \
  X(stencil27, float, 403, n * n * n, n * n * n)                                                   \
  X(lbm, float, 2501, 9 * n * n, 9 * n * n)                                                        \
  X(tridiagonal, double, 250007, 4 * HEIGHT * n, 2 * HEIGHT * n)                                   \
  X(triangle, double, 8001, n *n, n *n)                                                            \
  X(column_sums, double, 8001, n *n, n)                                                            \
  X(gemv, float, 12001, (n + 1) * n, n)                                                            \
  X(chain, double, 30011, n, 2 * n)                                                                \
  X(spectral, double, 32003, (1 + 2 * n) * CUBE, n * CUBE)                                         \
  X(star, float, 403, n * n * n, n * n * n)                                                        \
  X(softmax, float, 60013, n *shape_width, n *shape_width)                                         \
  X(normalize, float, 60013, n *shape_width, n *shape_width)                                       \
  X(row_scan, float, 60013, n *shape_width, n *shape_width)                                        \
  X(short_rows, float, 12000017, n *shape_short, n)                                                \
  X(hand_tiled, double, 5001, n *n, 2 * n * n)                                                     \
  X(unflatten, float, 3501, n * n * shape_short, n * n * shape_short)                              \
  X(passes, double, 30000001, n, 2 * n)

#define RANDOM_float rndf
#define RANDOM_double rnd
#define POISON_float poisonf
#define POISON_double poison
#ifdef SMALL
static int shape_divisor = 16;
#else
int shape_divisor = 1; /* a variable, so that the compilers do not see the sizes */
#endif

/* MEASURE times one shape on the device, and leaves its result in `out`. */
#define RUN_SHAPE(shape, T, size, inputs, outputs)                                                 \
  if (!strcmp(name, #shape)) {                                                                     \
    int n = size / shape_divisor, ok = 1;                                                          \
    T *in = RANDOM_##T(inputs, 1), *out = POISON_##T(outputs), *want = POISON_##T(outputs);        \
    MEASURE(shape, T, inputs, outputs);                                                            \
    shape(n, in, want, 0);                                                                         \
    for (int i = 0; i < outputs; i++)                                                              \
      ok &= near(out[i], want[i], sizeof(T) == 4 ? 1e-4 : 1e-11);                                  \
    report(name, ok);                                                                              \
    return failures;                                                                               \
  }
