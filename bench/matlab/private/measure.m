function timing = measure(call, check, seconds)
% Times CALL after a warm-up, and has CHECK judge its last output. Gives a result file's timing.
output = call();
warming = tic();
while toc(warming) < min(0.1, seconds)  % also outlasts the other side's spinning threads
    output = call();
end
samples = [];
while wants_more(samples, seconds)
    started = tic();
    output = call();
    samples(end + 1) = max(toc(started), 1e-6);  % toc counts microseconds
end

timing = check(output);
if strcmp(timing.status, 'ok')
    % The median's 95% interval lies between two ranks that the binomial distribution gives.
    sorted = sort(samples);
    n = numel(sorted);
    rank = sum(cumsum(cumprod([0.5^n, (n:-1:1) ./ (1:n)])) <= 0.025);
    timing.seconds = median(sorted);
    bounded = [NaN, sorted, NaN];
    timing.low = bounded(rank + 1);
    timing.high = bounded(end - rank);
    timing.samples = samples;
end
end

% An interval needs six samples; slow calls make do with three.
function yes = wants_more(samples, seconds)
n = numel(samples);
yes = n < 3 || (n < 6 && sum(samples) < 3) || (n < 100 && sum(samples) < seconds);
end
