/* The table reader's three rules: no possible row is skipped in silence, what the file settles is
 * read, and the option that a refusal names gives the right result. */
#include "base/host.h"
#include "tests/support/readings.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>

typedef enum { MATRIX, SIGNAL, TRAIN, PREDICT } purpose;

typedef struct {
    purpose purpose;
    const char *flags, *content, *result;
    const char *said; /* in a note; or, for a refusal, the options that it must advise */
} example;

static const char *read_with(const example *given, const char *more_flags) {
    static const option sample_rows[] = {
        {"label", 0, OPTION_TEXT, .offset = offsetof(io_samples_options, label_column)},
        {"ignore", 0, OPTION_TEXT, .offset = offsetof(io_samples_options, ignored_columns)},
        {"one-hot", 0, OPTION_TEXT, .offset = offsetof(io_samples_options, one_hot_columns)},
        {0}};
    io_table_options table = {0};
    io_samples_options samples = {.table = &table, .precision = GB_F64};
    char line[256], *words[16], *rest = line;
    int count = 0;
    snprintf(line, sizeof line, "%s %s", given->flags, more_flags);
    while ((words[count] = strtok_r(rest, " ", &rest)))
        count++;
    const option_group groups[] = {{io_table_option_rows, &table}, {sample_rows, &samples}, {0}};
    assert_ok(options_parse(groups, count, words, NULL));
    if (given->purpose == PREDICT) {
        static char *const names[] = {"a", "b"};
        samples.label_optional = true;
        samples.feature_names = names;
        samples.min_features = 2;
    }
    if (given->purpose >= TRAIN)
        return samples_as_text(samples, given->content);
    return matrix_as_text(given->purpose == SIGNAL ? io_read_signal : io_read_matrix, &table,
                          GB_F64, given->content);
}

static void expect_result(const example *given, const char *more_flags) {
    const char *found = read_with(given, more_flags);
    require(strcmp(found, given->result) == 0, "<%s> with <%s %s> gave <%s>, not <%s>",
            given->content, given->flags, more_flags, found, given->result);
}

static void expect_all(const example *examples, size_t count) {
    for (const example *given = examples; given < examples + count; given++) {
        scratch_notes();
        expect_result(given, "");
        const char *notes = scratch_notes();
        require(given->said ? strstr(notes, given->said) != NULL : !*notes,
                "<%s> left the notes <%s>", given->content, notes);
    }
}

#define FOUR "0.5 0;0.25 0;-0.75 0;1 0"
#define FOUR_PAIRS "0.5 1;0.25 3;-0.75 2;1 0"
#define SEVEN "0.125 0;-0.25 0;0.375 0;-0.5 0;-0.625 0;0.75 0;0.875 0"
#define SEVEN_WRAPPED                                                                              \
    "  .1250E+00 -.2500E+00  .3750E+00\n -.5000E+00-.6250E+00  .7500E+00\n  .8750E+00\n"
#define AXIS "was taken for the time axis"

static void a_possible_row_is_read_or_noted(void **state) {
    (void)state;
    static const example examples[] = {
        {TRAIN, "--ignore hole", "hole,a,class\n#1 adit,5,y\nA1,8,x\n#2 adit,1,y\nB4,7,x\n",
         "y|5;x|8;y|1;x|7;", "line 2: lines like this begin as comments do"},
        {TRAIN, "--ignore id", "id,a,class\n#1,5,y\n#2,8,x\n", "y|5;x|8;", "read as rows"},
        {TRAIN, "--ignore 1", "#1,5,y\n#2,8,x\n", "y|5;x|8;", "read as rows"},
        {TRAIN, "", "class\ta\nred\t1\n#00ff00\t2\n%x\t3\nred\t4\n", "red|1;#00ff00|2;%x|3;red|4;",
         "read as rows"},
        {TRAIN, "--ignore id", "id,a,class\nA,5,y\n# B,6,y\n# a remark\nC,8,x\n", "y|5;x|8;",
         "line 3: lines like this could be rows"},
        {TRAIN, "", "a,class\n5,y\n#6,y\n8,x\n", "y|5;x|8;", "skipped as comments"},
        {TRAIN, "", "1 1:5\n#2 1:6\n3 1:7\n", "1|5;3|7;", "skipped as comments"},
        {PREDICT, "--label class", "site,a,b\nBH1,1,2\n#2 shaft,5,5\n# 3,1,1\nBH4,5,6\n",
         "1 2;5 5;1 1;5 6;", "read as rows"},
        {PREDICT, "", "no,a,b\n1,1,2\n#2,5,5\n3,1,1\n", "1 2;5 5;1 1;", "read as rows"},
        {MATRIX, "", "1 2\n# 3 4\n5 6\n", "1 2;5 6", "line 2: lines like this could be rows"},
        {SIGNAL, "", "t,v\n0,0.5\n1,0.25\n2,-0.75\n3,1\n#ROWS,4\n", FOUR,
         "line 6: lines like this could be rows"},
        {TRAIN, "--label 2", "a,state\n1,target\n2,clutter\n", "target|1;clutter|2;", NULL},
        {MATRIX, "", "#NPTS 2\n#X Y\n1 2\n#-----\n5 6\n", "1 2;5 6", NULL},
        {TRAIN, "--label last --ignore 2", "8,1#,2.5,0\n9,2# adit,2.75,1\n", "0|8 2.5;1|9 2.75;",
         NULL},
        {TRAIN, "--label last --ignore 2", "8 1# 2.5 0\n9 2# 2.75 1\n", "0|8 2.5;1|9 2.75;", NULL},
        {TRAIN, "--label last", "8,1#\n9,Type # 2\n", "1#|8;Type # 2|9;", NULL},
    };
    expect_all(examples, GB_COUNT_OF(examples));
}

static void what_the_file_settles_is_read(void **state) {
    (void)state;
    static const example examples[] = {
        {MATRIX, "", "1.25\t2.5\t3\n4\t\t5.5\t6\n7.5\t8\t\t9\n", "1.25 2.5 3;4 5.5 6;7.5 8 9",
         NULL},
        {MATRIX, "", "left\tright\nnorth\t0.5\t1\nsouth\t2.5\t3\n", "0.5 1;2.5 3", "row names"},
        {MATRIX, "", "left right\nnorth 0.5 1\nsouth 2.5 3\n", "0.5 1;2.5 3", "row names"},
        {MATRIX, "", " 0.2500000E+01  0.1250000-119\n -0.7500+101-0.5000000D+01\n",
         "2.5 1.25e-120;-7.5e+100 -5", NULL},
        {MATRIX, "", " 0.1250E+02-0.7500E-01-0.300\n 0.2 1.5 0.4\n", "12.5 -0.075 -0.3;0.2 1.5 0.4",
         NULL},
        {MATRIX, "--column c,1", "a,b,c\n1,x,3\n4,y,6\n", "3 1;6 4", "starts on line 2"},
        {MATRIX, "--separator :", "1.5:2\n3:4\n", "1.5 2;3 4", NULL},
        {MATRIX, "--skip 2", "1 \"\n2\n3 4\n", "3 4", NULL},
        {SIGNAL, "", " (0.5,1.0)\n ( 0.25 , 3.0D+00)\n(-0.75,2.)\n(1.0,0.0)\n", FOUR_PAIRS, NULL},
        {SIGNAL, "", " (0.5,1.0)  (0.25,3.0)  (-0.75,2.0) (1.0,0.0)\n", FOUR_PAIRS, NULL},
        {TRAIN, "--label class",
         "% piles\n@RELATION p\n@attribute 'pile length' numeric\n@attribute class {0,1}\n"
         "@attribute w real\n\n@data\n1,0,2\n5,1,6\n",
         "0|1 2;1|5 6;", NULL},
        {TRAIN, "--ignore note",
         "note,a,class\n\"two\n# lines, \"\"3\"\"\n\n\",2,x\nb,3,y\n\"c\r\n4,5\",4,x\n",
         "x|2;y|3;x|4;", NULL},
        {TRAIN, "", "0.5,'-1'\n2.5,'1'\n", "-1|0.5;1|2.5;", NULL},
        {TRAIN, "--label 2", "0.5,'-1'\n2.5,'1'\n", "-1|0.5;1|2.5;", NULL},
        {TRAIN, "", "1,'a, b'\n2,O'Neil\n3,'tis\n4,'TIS\n5,o'neil\n6,\"a, b\"\n",
         "a, b|1;O'Neil|2;'tis|3;'tis|4;O'Neil|5;a, b|6;", NULL},
        {TRAIN, "--label CATÉGORIE", "a,catégorie\n1,Élevé\n2,ÉLEVÉ\n3,Глина\n4,глина\n",
         "Élevé|1;Élevé|2;Глина|3;Глина|4;", NULL},
        {TRAIN, "", "1,Élevé\n2,e\u0301LEVE\u0301\n3,Eleve\n4,eleve\n",
         "Élevé|1;Élevé|2;Eleve|3;Eleve|4;", NULL},
        {TRAIN, "--label 1", "3,0.5\n1,2.5\n2,1.5\n1,4\n", "3|0.5;1|2.5;2|1.5;1|4;", NULL},
        {TRAIN, "--label variety", "Variety,400,450\nred,0.1,0.2\nwhite,0.5,0.6\n",
         "red|0.1 0.2;white|0.5 0.6;", "starts on line 2"},
        {TRAIN, "--column c,a", "a,b,c,class\n1,x,3,u\n4,y,6,v\n", "u|1 3;v|4 6;", NULL},
        {TRAIN, "--one-hot soil,rock", "rock,soil,class\nshale,clay,u\ntuff,clay,v\n",
         "u|0 0;v|1 0;", NULL},
    };
    expect_all(examples, GB_COUNT_OF(examples));
}

static void a_time_axis_is_left_out(void **state) {
    (void)state;
    static const example examples[] = {
        {SIGNAL, "", "0.00  0.5\n0.02 0.25\n0.04 -0.75\n0.06 1\n", FOUR, AXIS},
        {SIGNAL, "", "v;Zeitpunkt\n0,5;7\n0,25;8\n-0,75;9\n1;10\n", FOUR, AXIS},
        {SIGNAL, "",
         "n,t,v\n1,1700000000.001,0.5\n2,1700000000.002,0.25\n3,1700000000.003,-0.75\n4,1700000000."
         "004,1\n",
         FOUR, AXIS},
        {SIGNAL, "", "time,v\n0,0.5\n1,0.25\n3,-0.75\n9,1\n", FOUR, "its steps are uneven"},
        {SIGNAL, "", "t,I,Q\n0,0.5,1\n1,0.25,3\n2,-0.75,2\n3,1,0\n", FOUR_PAIRS, AXIS},
        {SIGNAL, "",
         "Latitude,45.2\nDate,Flow\n2024-01-01,0.5\n2024-01-02,0.25\n2024-01-03,-0.75\n2024-01-04,"
         "1\n",
         FOUR, "column 1 (Date) holds no samples"},
        {SIGNAL, "",
         "\"Month\",\"Sales\"\n\"1949-01\",0.5\n\"1949-02\",0.25\n\"1949-03\",-0.75\n\"1949-04\","
         "1\n",
         FOUR, "no samples"},
        {SIGNAL, "", "12:30 0.5\n12:31 0.25\n12:32 -0.75\n12:33 1\n", FOUR, "no samples"},
        {SIGNAL, "",
         "2024-01-05 12:30 0,5\n2024-01-05 12:31 0,25\n2024-01-05 12:32 -0,75\n2024-01-05 12:33 "
         "1,0\n",
         FOUR, "no samples"},
        {SIGNAL, "",
         "05.01.2024 12:30;0,5\n05.01.2024 12:31;0,25\n05.01.2024 12:32;-0,75\n05.01.2024 "
         "12:33;1\n",
         FOUR, "no samples"},
        {SIGNAL, "",
         "1/5/2024 9:30 AM,0.5,ok\n1/5/2024 9:31 AM,0.25,ok\n1/5/2024 9:32 AM,-0.75,low\n1/5/2024 "
         "9:33 AM,1,ok\n",
         FOUR, "no samples"},
        {SIGNAL, "", "5 Jan 2024,0.5\n6 Jan 2024,0.25\n7 Jan 2024,-0.75\n8 Jan 2024,1\n", FOUR,
         "no samples"},
    };
    expect_all(examples, GB_COUNT_OF(examples));
}

static void instruments_exports_are_read(void **state) {
    (void)state;
    static const example examples[] = {
        {SIGNAL, "",
         "Device,Bench\nFirmware,2.1\nInterval,0.001\nLength,4\nI,Q\n0.5,1\n0.25,3\n-0.75,2\n1.0,"
         "0\n",
         FOUR_PAIRS, "starts on line 6"},
        /* Tektronix: settings beside the samples, and above them */
        {SIGNAL, "",
         "Record "
         "Length,4.0e+00,,-0.002,0.5,\nSource,CH1,,-0.001,0.25,\n,,,0.000,-0.75,\n,,,0.001,1,\n",
         FOUR, AXIS},
        {SIGNAL, "",
         "Length,4,,-0.002,0.5,\n,,,-0.001,0.25,\nScale,2,,0.000,-0.75,\nOffset,0,,0.001,1,\n",
         FOUR, AXIS},
        {SIGNAL, "--column ch2",
         "Model,MSO\n\nVertical Scale,0.5,2\nRecord "
         "Length,4,4\nLabel,,\nTIME,CH1,CH2\n0,7,0.5\n1,5,0.25\n2,7,-0.75\n3,5,1\n",
         FOUR, "starts on line 7"},
        /* Rigol, Keysight, Siglent and LeCroy */
        {SIGNAL, "",
         "X,CH1,Start,Increment,\nSequence,VOLT,-6e-03,1e-05\n0,5e-01,\n1,2.5e-01,\n2,-7.5e-01,\n3,"
         "1e+00,\n",
         FOUR, "column 1 (X) " AXIS},
        {SIGNAL, "",
         "x-axis,1\nsecond,Volt\n-2.0E-03,+500E-03\n-1.0E-03,+250E-03\n+0.0E+00,-750E-03\n+1.0E-03,"
         "+1.0E+00\n",
         FOUR, AXIS},
        {SIGNAL, "--column CH2",
         "Record Length,Analog:4\nVertical "
         "Scale,CH1:1.0,CH2:2.0\nSource,CH1,CH2\nSecond,Volt,Volt\n0,7,0.5\n1,5,0.25\n2,7,-0.75\n3,"
         "5,1\n",
         FOUR, "starts on line 5"},
        {SIGNAL, "",
         "LECROY,12345,Waveform\nSegments,1,SegmentSize,4\nSegment,TrigTime,TimeSinceSegment1\n#1,"
         "01-Jan-2020 10:00:00,0\nTime,Ampl\n0,0.5\n1e-9,0.25\n2e-9,-0.75\n3e-9,1\n",
         FOUR, AXIS},
        /* LabVIEW leaves out the remarks that are empty */
        {SIGNAL, "",
         "LabVIEW Measurement\t\nSamples\t4\t\nDelta_X\t0,001\t\n***End_of_Header***\t\t\n"
         "X_Value\tVoltage\tComment\n0,000\t0,5\tfirst test\n0,001\t0,25\n0,002\t-0,75\n0,003\t1\n",
         FOUR, AXIS},
        /* Strong motion: PEER in both its forms, and COSMOS's last line */
        {SIGNAL, "", "SYNTHETIC RECORD\nACCELERATION IN G\nNPTS= 7, DT= .0100 SEC\n" SEVEN_WRAPPED,
         SEVEN, "row by row"},
        {SIGNAL, "", "SYNTHETIC RECORD\n 7 0.01000 NPTS, DT\n" SEVEN_WRAPPED, SEVEN, "row by row"},
        {SIGNAL, "",
         "  7 acceleration pts, Format=(3E11.4)\n" SEVEN_WRAPPED "End-of-data for channel 1\n",
         SEVEN, "the record's end"},
    };
    expect_all(examples, GB_COUNT_OF(examples));
}

static void each_refusal_advises_what_gives_the_right_result(void **state) {
    (void)state;
    static const example examples[] = {
        {MATRIX, "", "4 4 3\n1 1 2.5\n2 2 1.5\n4 1 -5\n", "1 1 2.5;2 2 1.5;4 1 -5", "--skip 1"},
        {MATRIX, "", "% sizes\n3 2\n0.5 1\n2 3\n4 5\n", "0.5 1;2 3;4 5", "--skip 2"},
        {MATRIX, "", "3 2\n0.5 1\n2 3\n4 5\n", "3 2;0.5 1;2 3;4 5", "--skip 0 --header no"},
        {MATRIX, "", "2 3\n1 2 3\n4 5 6\n", "1 2 3;4 5 6", "--skip 1"},
        {MATRIX, "", "Title\n\nRun 5\n1 2\n3 4\n", "1 2;3 4", "--skip 3"},
        {MATRIX, "", "0,1,2\n0.5,1,2\n", "0.5 1 2", "--header yes"},
        {MATRIX, "", "0,1,2\n0.5,1,2\n", "0 1 2;0.5 1 2", "--header no"},
        {MATRIX, "", "name,a,b\nx,1,2\ny,3,4\n", "1 2;3 4", "--column 2-3"},
        {MATRIX, "", "1\t\t3\n4\t\t6\n", "1 3;4 6", "--separator space"},
        {SIGNAL, "", "4\n0.5\n0.25\n-0.75\n1\n", FOUR, "--skip 1"},
        {MATRIX, "", "a,b,note\n1,2,x\n3,4,y\n", "1 2;3 4", "--column 1-2"},
        {SIGNAL, "", "day,v\n2024-01-01,\n2024-01-02,3\n2024-01-03,2\n", "3 0;2 0", "--skip 2"},
        {SIGNAL, "", "1,5\n2,5\n", "1.5 0;2.5 0", "--separator none"},
        {SIGNAL, "", "1,5\n2,5\n", "1 5;2 5", "--separator ,"},
        {SIGNAL, "", "t,CH1,CH2\n0,0.5,1\n1,0.25,3\n2,-0.75,2\n3,1,0\n", FOUR, "--column 2"},
        {SIGNAL, "", "t,CH1,CH2\n0,0.5,1\n1,0.25,3\n2,-0.75,2\n3,1,0\n", FOUR_PAIRS,
         "--column 2,3"},
        {SIGNAL, "", "CH1,CH2\n0.5,1\n0.25,3\n-0.75,2\n1,0\n", FOUR, "--column 1"},
        {SIGNAL, "", "202311 3\n202312 1\n202401 4\n202402 1\n202403 5\n", "3 0;1 0;4 0;1 0;5 0",
         "--column 2"},
        {SIGNAL, "", "1 2\n3 4\n5 6\n", "1 2;3 4;5 6", "--column 1,2"},
        {SIGNAL, "", "Rate,1000\n2024-01-01,0.5\n2024-01-02,0.25\n2024-01-03,-0.75\n2024-01-04,1\n",
         FOUR, "--skip 1"},
        {SIGNAL, "", "x-axis,1\n0,0.5\n1,0.25\n2,-0.75\n3,1\n", FOUR, "--skip 1"},
        {SIGNAL, "", "Run 5\n0.5 1 2\n0.25 3 1\n", "0.5 0;0.25 0", "--column 1"},
        {TRAIN, "--one-hot rock --label 2", "rock,10,20\nA,1,5\nB,0,6\n", "1|0 5;0|1 6;",
         "--skip 0 --header yes"},
        /* K-NET does not give its length, and the USGS has numbers in its header */
        {SIGNAL, "",
         "Origin Time 2011/03/11 14:46:00\nLat. 38.1\nScale Factor "
         "3920(gal)/6182761\nMemo.\n" SEVEN_WRAPPED,
         SEVEN, "--column all"},
        {SIGNAL, "--column all",
         "2 CORRECTED ACCELEROGRAM\n -32768 7 1\n 3 -32768 2\n 0.17E+39 0.2E+03\n| a "
         "remark\n" SEVEN_WRAPPED,
         SEVEN, "--skip 5"},
        {TRAIN, "", "Variety,400,450,500\nred,0.1,0.2,0.3\nwhite,0.5,0.6,0.7\nred,0.2,0.2,0.2\n",
         "red|0.1 0.2 0.3;white|0.5 0.6 0.7;red|0.2 0.2 0.2;", "--header yes"},
        {TRAIN, "", "Spectra\nKind,4000.5,3999.1\na,0.1,0.2\nb,0.5,0.6\na,0.2,0.2\n",
         "a|0.1 0.2;b|0.5 0.6;a|0.2 0.2;", "--skip 1 --header yes"},
        {TRAIN, "--label 1", "octane,900,902\n85,0.1,0.2\n88,0.5,0.6\n", "85|0.1 0.2;88|0.5 0.6;",
         "--skip 0 --header yes"},
        {TRAIN, "--label last", "80,1#,0\n120,2#,1\n", "0|80;1|120;", "--ignore 2"},
        {TRAIN, "--label last", "80,shale,0\n120,tuff,1\n", "0|80 0;1|120 1;", "--one-hot 2"},
    };
    for (const example *given = examples; given < examples + GB_COUNT_OF(examples); given++) {
        const char *refusal = read_with(given, "");
        require(strstr(refusal, "in.txt, line") && strstr(refusal, given->said),
                "<%s> gave <%s>, without <%s>", given->content, refusal, given->said);
        expect_result(given, given->said);
    }
}

static void damage_is_refused_and_no_skip_is_advised(void **state) {
    (void)state;
    static const example examples[] = {
        {MATRIX, "", "1,5;2\n#NV;3,5\n4;5\n", .said = "line 2: column 1: '#NV'"},
        {MATRIX, "", "1,5;2\n#ÉRTÉK!;#ЗНАЧ!\n4;5\n", .said = "line 2: column 1: '#ÉRTÉK!'"},
        {MATRIX, "", "1,5;2\n#N/DISP;3\n4;5\n", .said = "line 2: column 1: '#N/DISP'"},
        {MATRIX, "", "#NV;3\n1,5;2\n4;5\n", .said = "line 1: column 1: '#NV'"},
        {MATRIX, "", "1,5;2\n####;3\n4;5\n", .said = "line 2: column 1: '####'"},
        {SIGNAL, "", "1\n#¿NOMBRE?\n4\n", .said = "line 2: column 1: '#¿NOMBRE?'"},
        {MATRIX, "", "A =\n   1.0e+04 *\n\n 0.1 0.2\n 0.3 0.4\n",
         .said = "line 2: '1.0e+04 *' is from MATLAB"},
        {MATRIX, "", " Columns 1 through 2\n1 2\n Column 3\n3\n", .said = "is from MATLAB"},
        {MATRIX, "", "1 2\n3\n4 5\n6 7\n8 9\n", .said = "line 2: the rows are ragged"},
        {MATRIX, "", "A title\n%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n",
         .said = "Matrix Market"},
        {MATRIX, "--column 3", "1 2\n", .said = "no column '3'"},
        {MATRIX, "--column 1,1-2", "1 2\n", .said = "column 1 twice"},
        {SIGNAL, "--column 1-3", "1 2 3\n", .said = "names 3 columns"},
        {SIGNAL, "--column all", "1 2 3\n4 5\n6 7 8\n", .said = "line 2: the rows are ragged"},
        {SIGNAL, "", "t,v\n0,\n1,\n2,\n", .said = "only the time column holds numbers"},
        {TRAIN, "", "a,b,class\n1,,x\n3,4,y\n5,6,x\n",
         .said = "line 2: column 2 (b): the cell is empty"},
        {SIGNAL, "", "1 2\n3 x\n", .said = "line 2: column 2: 'x'"},
        {SIGNAL, "", "t,v\n0,about 1\n1,2\n2,5\n", .said = "line 2: column 2 (v): 'about 1'"},
        {MATRIX, "", "1,2.5\n3,4\nSource: the survey\n", .said = "put '# ' before it"},
        {SIGNAL, "", "0,1.5V\n1,2.5V\n2,0.5V\n", .said = "'1.5V' is not a number"},
        {SIGNAL, "", "2024-01-01,1\n2024-01-02,3\n2024-01-03,2\nMean,2\n",
         .said = "line 4: column 1: 'Mean' is no date"},
        {TRAIN, "", "1 7 1:0.5 2:0.25\n0 7 1:0.1 2:0.75\n",
         .said = "line 1: '7' is not index:value"},
        {TRAIN, "", "1 7 1:0.5\n0 7 1:0.1\n", .said = "line 1: '7' is not index:value"},
        {TRAIN, "--one-hot 1", "1 1:0.5\n", .said = "--one-hot is for tables"},
        {TRAIN, "--ignore id", "id,a,b,class\nA,1,2,x\n#2,,3,y\nC,4,5,y\n",
         .said = "line 3: column 2 (a): the cell is empty"},
    };
    for (const example *given = examples; given < examples + GB_COUNT_OF(examples); given++) {
        const char *refusal = read_with(given, "");
        require(strstr(refusal, given->said) && !strstr(refusal, "--skip"), "<%s> gave <%s>",
                given->content, refusal);
    }
}

static void quoted_line_breaks_may_cross_a_block(void **state) {
    (void)state;
    enum { ROWS = 30000 };
    char *text = test_allocate(ROWS, 32), *next = stpcpy(text, "note,a,class\n");
    for (int i = 0; i < ROWS; i++)
        next += sprintf(next, "\"%s\n1,2\n3,4\",%d,%d\n", i % 7 ? "" : "x", i, i % 2);
    io_samples samples;
    io_samples_options options = {.ignored_columns = "note"};
    assert_ok(io_read_samples(scratch_text("a", text), &options, &samples));
    assert_int_equal(samples.features.rows, ROWS);
    for (int i = 0; i < ROWS; i++)
        assert_true(((float *)samples.features.values)[i] == (float)i);
    io_samples_free(&samples);
    stpcpy(next, "x,y,0\n");
    assert_refused(io_read_samples(scratch_text("a", text), &options, &samples), GB_INVALID,
                   "line 90002: column 2");
    free(text);
}

/* Its first thousand points rise almost evenly. */
static void a_slow_wave_is_no_time_axis(void **state) {
    (void)state;
    enum { POINTS = 20000 };
    char *text = test_allocate(POINTS, 32), *next = text;
    for (int i = 0; i < POINTS; i++)
        next += sprintf(next, "%f %d.5\n", sin(i / 5000.0), i % 3);
    io_matrix signal;
    assert_ok(io_read_signal(scratch_text("a", text), NULL, GB_F32, &signal));
    assert_true(signal.rows == POINTS && ((float *)signal.values)[3] == 1.5f);
    free(signal.values);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_possible_row_is_read_or_noted),
        cmocka_unit_test(what_the_file_settles_is_read),
        cmocka_unit_test(a_time_axis_is_left_out),
        cmocka_unit_test(instruments_exports_are_read),
        cmocka_unit_test(each_refusal_advises_what_gives_the_right_result),
        cmocka_unit_test(damage_is_refused_and_no_skip_is_advised),
        cmocka_unit_test(quoted_line_breaks_may_cross_a_block),
        cmocka_unit_test(a_slow_wave_is_no_time_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
