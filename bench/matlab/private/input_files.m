function files = input_files(workload, n, options, varargin)
% The text files that the program reads for this case, generated if they are missing.
listed = shell(options.program, 'gen', workload, '--sizes', sprintf('%d', n), varargin{:});
files = strsplit(strtrim(listed), newline());
end
