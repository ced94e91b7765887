function N = vector_norm(A, p, dim)
% The P-norms along a dimension of an array on the card that is not empty.
if strcmp(p, 'fro') || p == 2
    N = by_card('reduce', 'length', A, dim);
elseif p == 1
    N = sum(abs(A), dim);
elseif p == 0
    N = in_class(sum(A ~= 0, dim), underlyingType(A));
elseif isinf(p)
    N = abs(by_card('reduce', 'peak', sign(p) * abs(A), dim));
else
    % Scaled by the largest term, so that no power overflows.
    type = underlyingType(A);
    scale = min(max(vector_norm(A, Inf, dim), realmin(type)), realmax(type));
    N = scale .* sum((abs(A) ./ scale) .^ p, dim) .^ (1 / p);
end
end
