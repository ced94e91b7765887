function expect_close(actual, expected)
% The same class and size, and equal within the rounding of a short sum or transform.
if isa(actual, 'gbArray')
    actual = gather(actual);
end
assert(class(actual), class(expected));
assert(size(actual), size(expected));
difference = norm(actual(:) - expected(:), Inf);
assert(difference <= 40 * eps(class(expected)) * norm(expected(:), Inf), ...
       'a %s %s result is off by %g', mat2str(size(expected)), class(expected), difference);
end
