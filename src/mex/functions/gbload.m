% GBLOAD  Read a matrix or a labelled data set with gpubench's parallel readers.
%   A = GBLOAD(FILE) reads a real matrix from a text file, one row a line.
%
%   [X, Y] = GBLOAD(FILE) reads samples, one a row of X, and their numeric
%   labels Y. The file is in LIBSVM's format, or a table with a column called
%   label, class or target.
%
%   GBLOAD(FILE, 'single') gives A or X as single instead of double.
%   GBLOAD(FILE, 'sparse') gives a sparse matrix. A wide LIBSVM file then takes
%   memory only for its non-zeros.
%
%   GBLOAD(FILE, NAME, VALUE, ...) and GBLOAD(FILE, 'single', NAME, VALUE, ...)
%   settle what a table leaves open, as the program's options do:
%     'column'      the columns to read: numbers, or text such as 'depth,3-5'
%     'skip'        how many lines to pass over
%     'header'      'yes' or 'no'
%     'separator'   a character, 'tab', 'space' or 'none'
%     'label'       with two results, the column of Y, by name or number
%     'ignore'      with two results, columns that are not part of X
%
%   See also cuSVMTrain, load.
