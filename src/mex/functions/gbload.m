% GBLOAD  Read a matrix or a labelled data set with gpubench's parallel readers.
%   A = GBLOAD(FILE) reads a real matrix from a text file, one row a line.
%
%   [X, Y] = GBLOAD(FILE) reads samples, one a row of X, and their numeric
%   labels Y. The file is in LIBSVM's format, or a table with a column called
%   label, class or target.
%
%   GBLOAD(FILE, 'single') gives A or X as single instead of double.
%
%   See also cuSVMTrain, load.
