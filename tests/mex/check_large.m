function check_large(scale)
% Shapes for each way in which the card divides a reduction, and more elements than it has threads.
if nargin == 0
    scale = 8;
end
long = 40001 * scale;
for shape = {[long 1], [long 5], [3 long], [33, 1001 * scale], [1001 * scale, 33], [257, 31 * scale, 3], [7 300 5]}
    A = round(9 * randn(shape{1}));  % whole numbers, whose sums are exact and whose maxima tie
    G = gbArray(A);
    for dim = 1:ndims(A)
        assert(isequal(gather(sum(G, dim)), sum(A, dim)));
        assert(isequal(gather(any(G > 30, dim)), any(A > 30, dim)));
        [highest, place] = max(G, [], dim);
        assert(isequal({gather(highest), gather(place)}, nthargout(1:2, @max, A, [], dim)));
    end
    assert(gather(norm(G(:))), sqrt(sum(A(:) .^ 2)), -1e-14);
    assert(isequal(gather(G(end:-1:1, :)' .* G(:, 1)' + 1), A(end:-1:1, :)' .* A(:, 1)' + 1));
    G = abs(G);
    G(end) = -4;  % one element makes the whole result complex
    roots = sqrt(G);
    assert(gather(roots(end)), 2i);
end
end
