function numbers = whole_numbers(name, what, numbers, least, count)
% Checks an argument that holds sizes or dimensions: COUNT of them, if that is given.
if isa(numbers, 'gbArray') || ~(isnumeric(numbers) || islogical(numbers))
    unsupported(sprintf('%s with %s of class %s', name, what, class(numbers)));
end
numbers = full(double(numbers(:)'));
if nargin > 4 && numel(numbers) ~= count
    unsupported(sprintf('%s with %d numbers for %s', name, numel(numbers), what));
end
if ~(isreal(numbers) && all(numbers >= least & numbers == fix(numbers) & isfinite(numbers)))
    refuse('invalidInput', '%s: %s must be whole, finite and at least %g', name, what, least);
end
end
