function options = svm_options(caller, text, letters)
% LIBSVM's flags, of which CALLER takes those in LETTERS, as gbmex reads them.
if ~ischar(text)
    error('gpubench:class', '%s: the options must be text, such as ''-c 10''', caller);
end
flags = struct('s', 0, 't', 2, 'd', 3, 'g', 0, 'r', 0, 'c', 1, 'p', 0.1, 'e', 0.001, 'm', 0, ...
               'b', 0, 'v', 0, 'h', 1);
words = regexp(text, '\S+', 'match');
options.weights = zeros(2, 0);
words(strcmp(words, '-q')) = [];
words{end + 1} = '';
for i = 1:2:numel(words) - 1
    flag = words{i};
    known = numel(flag) == 2 && flag(1) == '-' && any(flag(2) == setdiff(letters, 'w'));
    label = str2double(flag(3:end));
    weighs = any(letters == 'w') && strncmp(flag, '-w', 2) && isfinite(label);
    value = str2double(words{i + 1});
    if ~known && ~weighs
        refuse(caller, 'the option %s is not supported', flag);
    elseif ~isfinite(value) || ~isreal(value)
        refuse(caller, '%s needs a number', flag);
    elseif any(flag(2) == 'bh') && value ~= 0 && value ~= 1
        refuse(caller, '%s takes 0 or 1', flag);
    elseif weighs
        options.weights(:, end + 1) = [label; value];
    else
        flags.(flag(2)) = value;
    end
end
if flags.s ~= 0 && flags.s ~= 3
    refuse(caller, '-s must be 0 or 3; nu-SVC, the one-class SVM and nu-SVR are not supported');
end
options.Parameters = [flags.s; flags.t; flags.d; flags.g; flags.r];
options.settings = [flags.c; flags.p; flags.e; flags.m; flags.b; flags.v];
options.flags = flags;
end

function refuse(caller, format, varargin)
error('gpubench:invalidInput', ['%s: ' format], caller, varargin{:});
end
