function found = relative_error(actual, expected)
% The largest difference over the typical magnitude, so that one wrong element shows.
found = Inf;
if isequal(size(actual), size(expected)) && all(isfinite(actual))
    found = max(abs(actual - expected)) / sqrt(mean(abs(expected) .^ 2));
end
end
