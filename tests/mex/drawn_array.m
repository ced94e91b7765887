function A = drawn_array(sizes, is_finite)
% Values of any class: a mixture of normal ones, small whole numbers that tie, and NaN and Inf.
parts = cell(1, 1 + (rand() < 0.3));
for i = 1:numel(parts)
    parts{i} = 2 * randn(sizes);
    if rand() < 0.3
        parts{i} = round(parts{i}) + 0;
    end
    if i == 1 && nargin < 2 && rand() < 0.25
        special = [0 NaN Inf -Inf];
        places = find(rand(sizes) < min(0.3, 3 / prod(sizes)));
        parts{i}(places) = special(randi(4, size(places)));
    end
end
A = parts{1};
if numel(parts) > 1
    A = A + 1i * parts{2};
end
kind = rand();
if kind < 0.3
    A = single(A);
elseif kind < 0.42
    A = real(A) > 0;
end
end
