/* One generated kernel from C: the separable filter, applied to a single bright pixel. */
#include <calotype/kernels/common_smooth.h>
#include <stdio.h>

/* The input is larger than the output by the filter's length. Rows are multiples of 64 elements
 * apart, and start at multiples of 64 bytes. */
enum { length = 4, width = 64, height = 8, pitch = 128 };
static _Alignas(64) float input[height + length][pitch];
static _Alignas(64) float output[height][pitch];
static _Alignas(64) float taps[length] = {0.25F, 0.5F, 0.25F, 0};

static halide_buffer_t floats(float* data, int dimensions, halide_dimension_t* shape) {
  const halide_buffer_t buffer = {.host = (uint8_t*)data,
                                  .type = {halide_type_float, 32, 1},
                                  .dimensions = dimensions,
                                  .dim = shape};
  return buffer;
}

int main(void) {
  /* For each of x, y and plane: the first index, the extent and the stride. */
  halide_dimension_t input_shape[] = {
      {0, width + length, 1, 0}, {0, height + length, pitch, 0}, {0, 1, 0, 0}};
  halide_dimension_t output_shape[] = {{0, width, 1, 0}, {0, height, pitch, 0}, {0, 1, 0, 0}};
  halide_dimension_t taps_shape[] = {{0, length, 1, 0}};
  halide_buffer_t planes = floats(input[0], 3, input_shape);
  halide_buffer_t filter = floats(taps, 1, taps_shape);
  halide_buffer_t smooth = floats(output[0], 3, output_shape);
  input[2][2] = 16;

  calotype_context* context = calotype_open_cpu(1);
  const int failed =
      context == NULL || calotype_common_smooth_f32(context, &planes, &filter, &smooth);
  calotype_close(context);
  if (failed) {
    fputs(calotype_last_error(), stderr);
    return 1;
  }
  for (int y = 0; y < 3; ++y) printf("%g %g %g\n", output[y][0], output[y][1], output[y][2]);
  return 0;
}
