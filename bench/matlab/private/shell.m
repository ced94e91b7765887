function output = shell(varargin)
% Runs a program with these words, and gives its standard output.
words = strrep(varargin, '''', '''\''''');
[status, output] = system(sprintf('''%s'' ', words{:}));
if status ~= 0
    error('gpubench:failed', '"%s" ended with status %d', strjoin(varargin, ' '), status);
end
end
