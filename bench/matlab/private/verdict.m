function timing = verdict(found, tolerance)
% The status of an output with this error. NaN fails.
timing = struct('status', 'ok', 'error', found, 'tolerance', tolerance);
if ~(found <= tolerance)
    timing.status = 'wrong';
    timing.reason = sprintf('the error is %.3g, above the tolerance %.3g', found, tolerance);
end
end
