function Z = filled(name, varargin)
% ZEROS or ONES, with sizes and then 'like', G.
if numel(varargin) < 2 || ~strcmp(varargin{end - 1}, 'like')
    unsupported([name ' with a gbArray as its size']);
end
model = varargin{end};
given = varargin(1:end - 2);
if numel(given) == 1
    sizes = whole_numbers(name, 'SIZE', given{1}, -Inf);
else
    sizes = cellfun(@(n) whole_numbers(name, 'SIZE', n, -Inf, 1), given);
end
if isempty(given)
    sizes = 1;
end
if numel(sizes) < 2
    sizes = [1 1] * sum(sizes);
end
sizes = max(sizes, 0);
number = cast(feval(name), type_of(model));
if runs_on_card(name, model)
    Z = holding(model, gbmex('assemble', sizes, class(number), number, repeated(prod(sizes))));
else
    Z = by_host('repmat', number, sizes);
end
end
