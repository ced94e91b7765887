function check_scripts()
% What the language does around gbArrays, which no single expression shows.
check_conditions();
check_values();
check_complex_order();
check_sparse();
check_refusals();
check_both_kinds();
assert(held_arrays(), 0);
end

function check_conditions()
for A = {1, 0, [1 2], [1 0], [], true(2), 2i, single(0)}
    assert(is_taken(gbArray(A{1})), is_taken(A{1}));
    assert(is_taken(gbArray(A{1}) == 1), is_taken(A{1} == 1));
end
expect_error('invalidInput', @() is_taken(gbArray(NaN)), 'NaN');
G = gbArray([3 4]);
halvings = 0;
while norm(G) > 1 && all(G > 0)
    G = G / 2;
    halvings = halvings + 1;
end
assert(halvings, 3);
end

function yes = is_taken(condition)
yes = false;
if condition
    yes = true;
end
end

function check_values()
G = gbArray([1 2; 3 4]);
holder = struct('field', G, 'cell', {{G}});
copy = G;
copy(1, end) = 9;
holder.field(:, 1) = [];
holder.cell{1}(end + 1, :) = G(1, :);
assert(cellfun(@gather, {G, copy, holder.field, holder.cell{1}}, 'UniformOutput', false), ...
       {[1 2; 3 4], [1 9; 3 4], [2; 4], [1 2; 3 4; 1 2]});
G(:, :) = G(end:-1:1, :);
fresh(2, :) = G(1, :);
[A, B, C] = gather(fresh, [G, [5; 6]; [7 8 9]], 'text');
assert({A, B, C}, {[0 0; 3 4], [3 4 5; 1 2 6; 7 8 9], 'text'});
assert(gather(sum(G, 'all') + max(G, [], 'all') ^ 2), 26);
assert(regexp(evalc('G'), '^G =\s+2x2 double gbArray\s+$'), 1);
assert(strtrim(disp(G > 1)), '2x2 logical gbArray');
assert(size(fftn(gbArray(zeros(0, 3)))), [0 3]);

for A = {1, 1:3, (1:3)', [], zeros(1, 0), ones(2, 2, 2), true(2), single(2i)}
    for query = {'rows', 'columns', 'isscalar', 'isvector', 'isrow', 'iscolumn', 'ismatrix', 'issquare', ...
                 'iscomplex', 'isnumeric', 'isfloat', 'islogical', 'issparse'}
        assert(feval(query{1}, gbArray(A{1})), feval(query{1}, A{1}));
    end
    assert(size_equal(gbArray(A{1}), 1:3), size_equal(A{1}, 1:3));
end
end

% The first two have one magnitude as singles, and two as doubles.
function check_complex_order()
A = single([-1 - 1e-4i, 1, 0.5i]);
for call = {@(X) min(X, 1), @(X) max(1, X), @(X) X < 1 + 1e-5i, @(X) max(X), @(X) min(X(1:2))}
    assert(gather(call{1}(gbArray(A))), call{1}(A));
end
half_turns = complex([-0, -Inf, -1], [-0, -1, -1e-20]);
assert(gather(gbArray(half_turns) < complex([0, Inf, 1], [0, 1, 1e-20])), false(1, 3));
end

function check_sparse()
for A = {sprandn(30, 20, 0.2), sparse(4, 3), sparse(0, 3), sparse(3, 0)}
    S = gbArray(A{1});
    assert(issparse(S) && isequal(size(S), size(A{1})) && isequal(gather(gbArray(S)), A{1}));
    for x = {randn(columns(S), 1), random_array([columns(S), 3], 'double', true), true(columns(S), 1)}
        for product = {S * gbArray(x{1}), S * x{1}, A{1} * gbArray(x{1})}
            expect_close(product{1}, full(A{1} * x{1}));
        end
    end
end
S = gbArray(speye(3));
for call = {@() S', @() S(1), @() 2 * S, @() S * S, @() ones(3) * S, @() S \ ones(3, 1), @() sum(S), ...
            @() S * ones(3, 1, 'single'), @() gbArray(1i * speye(3)), @() gbArray(1) + speye(3)}
    expect_error('unsupported', call{1}, 'sparse');
end
expect_error('shape', @() S * ones(2, 1), 'B is 2x1');
end

function check_refusals()
G = gbArray(magic(4));
for name = {'sort', 'cumsum', 'inv', 'isnan', 'int32', 'std', 'repmat', 'num2str', 'plot', 'NaN'}
    expect_error('unsupported', @() feval(name{1}, G), [name{1} ' is not supported; gather']);
end
A = 1:20;
for call = {@() G{1}, @() G.token, @() G(true), @() G([1 1]), @() A(G), @() 1:G(1), @() G ^ 2, @() 2 ^ G, ...
            @() G \ ones(4, 1), @() G + 'a', @() G == {}, @() sum(G, 'native'), @() sum(G, [1 2]), ...
            @() sum(A, G(1)), @() zeros(G(1)), @() norm(G, 3), @() sprintf('%g', G), @() isequal(G, G), ...
            @() ifft(G, 'symmetric'), @() reshape(A, G(1), []), @() size(A, G(1)), @() fft(A, G(1)), ...
            @() subsasgn(G, substruct('.', 'field'), 1), @() subsasgn(G, substruct('()', {1}), {1}), ...
            @() plus(G, G, G), @() norm(A, G(1)), @() sum(G, 1, 1)}
    expect_error('unsupported', call{1}, 'gather');
end
try
    save([tempname() '.mat'], 'G');
    error('save raised no error');
catch failure
    assert(failure.identifier, 'gpubench:unsupported');
end
end

function check_both_kinds()
U = rand(9, 7);
expect_close(heat_steps(gbArray(U), 5), heat_steps(U, 5));
A = spdiags(ones(20, 1) * [-1 4 -1], -1:1, 20, 20);
b = randn(20, 1);
assert(gather(conjugate_gradients(gbArray(A), gbArray(b), 1e-10)), A \ b, 1e-9);
X = randn(20, 3);
Z = zscore(X);
expected = b - mean(b) - Z * ([Z; 2 * eye(3)] \ [b - mean(b); zeros(3, 1)]);
assert(gather(ridge_regression(gbArray(X), gbArray(b), 4)), expected, 1e-13);
assert(gather(ridge_regression(X, b, 4)), expected, 1e-13);
end
