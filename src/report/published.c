#include "report/published.h"

#include <string.h>

const char published_citation[] =
    "Liu Shaobo, Liu Minggui and Zhang Guohua, “Model of accelerating MATLAB computation based on "
    "CUDA”, 2010, doi:10.3969/j.issn.1001-3695.2010.06.041: MATLAB 7.3 on a Core 2 Duo E4400 "
    "against CUDA 2.1 on a GeForce 9600 GT.";

// clang-format off
const published_table published_tables[PUBLISHED_TABLES] = {
    {1, 3, "matmul", "Matrix product", true, 37.95, {
        {"500",     0.0156,  0.0263, 0.59,  0, 0},
        {"800",     0.578,   0.453,  1.28,  0, 0},
        {"1000",    1.188,   0.752,  1.58,  0, 0},
        {"3000",    29.734,  5.761,  5.16,  0, 0},
        {"5000",    137.844, 6.156,  22.39, 0, 0}}},
    {2, 4, "fft", "FFT", true, 35.25, {
        {"8192",    0.016,   0.012,  1.33,  0, 0},
        {"32768",   0.094,   0.023,  4.09,  0, 0},
        {"131072",  0.453,   0.041,  11.78, 0, 0},
        {"524288",  2.015,   0.057,  35.36, 0, 0},
        {"1048576", 3.844,   0.082,  46.88, 0, 0}}},
    {3, 5, "svm-train", "SVM training", false, 4.57, {
        {"3000",    65.728,  18.735, 3.51,  0, 0},
        {"5000",    112.997, 20.178, 5.60,  0, 0},
        {"8000",    220.542, 23.972, 9.20,  0, 0},
        {"10000",   357.984, 29.832, 12.01, 0, 0},
        {"30000",   523.538, 32.614, 16.05, 0, 0}}},
    {4, 6, "svm-predict", "SVM prediction", false, 3.42, {
        {"2000",    5.796,   0.386,  15.02, 92.74, 92.83},
        {"4000",    8.652,   0.412,  21.00, 93.27, 93.21},
        {"6000",    13.095,  0.485,  27.01, 93.86, 93.84},
        {"8000",    20.026,  0.572,  35.01, 94.76, 94.79},
        {"10000",   31.721,  0.618,  51.32, 95.59, 95.56}}},
};
// clang-format on

const published_table *published_table_of(const case_result *measured) {
    for (int i = 0; i < PUBLISHED_TABLES; i++)
        if (strcmp(published_tables[i].workload, measured->workload) == 0 &&
            strcmp(measured->precision, precision_names[GB_F32]) == 0)
            return &published_tables[i];
    return NULL;
}

/* An id that goes on after the size names a parameter, which makes it another problem. */
const published_row *published_row_of(const case_result *measured) {
    const published_table *table = published_table_of(measured);
    for (int i = 0; table && i < PUBLISHED_ROWS; i++) {
        char id[64];
        snprintf(id, sizeof id, "%s/%s/%s", table->workload, measured->precision,
                 table->rows[i].size);
        if (strcmp(id, measured->id) == 0)
            return &table->rows[i];
    }
    return NULL;
}
