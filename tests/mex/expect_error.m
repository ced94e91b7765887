function expect_error(kind, call, words)
% CALL must raise gpubench:KIND, with WORDS in the message if they are given.
try
    call();
catch failure
    assert(strcmp(failure.identifier, ['gpubench:' kind]), '%s raised "%s", not %s: %s', ...
           func2str(call), failure.identifier, kind, failure.message);
    assert(nargin < 3 || ~isempty(strfind(failure.message, words)), 'raised: %s', failure.message);
    return
end
error('%s raised no error', func2str(call));
end
