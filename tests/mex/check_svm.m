function check_svm()
X = randn(300, 4);
y = sign(sum(X .^ 2, 2) - 3.4 + 0.3 * randn(300, 1));
y(1) = -1;  % LIBSVM's signs would follow the first row's label; cuSVM's do not
test = randn(70, 4);
C = 10;
gamma = 0.3;
for type = {'single', 'double'}
    train = cast(X, type{1});
    [alphas, beta, svs] = cuSVMTrain(cast(y, type{1}), train, C, gamma, []);
    assert({class(alphas), class(beta), class(svs)}, repmat(type, 1, 3));
    assert(iscolumn(alphas) && issorted(alphas < 0) && all(alphas ~= 0));
    coefficients = spread(alphas, svs, train);
    assert(all(coefficients .* y >= 0));
    expect_optimal(coefficients, y .* (y - decide(train, svs, alphas, beta, gamma)), C, 1e-3);

    values = decide(test, svs, alphas, beta, gamma);
    rows = cast(test, type{1});
    assert(cuSVMPredict(rows, svs, alphas, beta, gamma, 0), cast(sign(values), type{1}));
    assert(double(cuSVMPredict(rows, svs, alphas, beta, gamma, 1)), values, 1e-3);
    assert(class(cuSVMPredict(test, svs, alphas', beta, gamma, true)), 'double');
    assert(cuSVMPredict(rows([], :), svs, alphas, beta, gamma, 0), zeros(0, 1, type{1}));

    targets = sin(X(:, 1)) + 5;
    [alphas, beta, svs] = cuSVMTrain(targets', train, C, gamma, 0.1);
    residuals = targets - double(cuSVMPredict(train, svs, alphas, beta, gamma, 1));
    expect_optimal(spread(alphas, svs, train), abs(residuals) - 0.1, C, 1e-3);
end

[alphas, beta, svs] = cuSVMTrain(y, X, C, gamma, [], 1e-6);
expect_optimal(spread(alphas, svs, X), y .* (y - decide(X, svs, alphas, beta, gamma)), C, 1e-6);

% Sparse rows, far too wide to be held full, give the model of the columns that they use.
places = [3 70000 900001 1300000];
wide = sparse(300, 1355189);
wide(:, places) = X .* (abs(X) > 0.3);
narrow = full(wide(:, places));
[alphas, beta, svs] = cuSVMTrain(y, wide, C, gamma, []);
assert(issparse(svs) && nnz(svs) == nnz(svs(:, places)));
values = decide(narrow, full(svs(:, places)), alphas, beta, gamma);
assert(cuSVMPredict(wide, svs, alphas, beta, gamma, 1), values, 1e-9);
assert(cuSVMPredict(single(narrow), svs(:, places), alphas, beta, gamma, 1), values, 1e-3);
[alphas, beta, svs] = cuSVMTrain(y, narrow, C, gamma, []);
assert(cuSVMPredict(sparse(narrow), svs, alphas, beta, gamma, 1), values, 1e-2);

file = tempname();
remove = onCleanup(@() delete(file));
stream = fopen(file, 'w');
fprintf(stream, '1 900001:2 3:0.5\n-1\n-1 3:-1 1355189:4\n');
fclose(stream);
[rows, labels] = gbload(file, 'sparse');
assert(isequal(rows, sparse([1 1 3 3], [3 900001 3 1355189], [0.5 2 -1 4])) && issparse(rows));
assert(labels, [1; -1; -1]);
stream = fopen(file, 'w');
fprintf(stream, '1 200000000:1\n');
fclose(stream);
expect_error('invalidInput', @() load_rows(file), 'renumber');

% Every target lies within eps of one value, so no vector is needed.
[alphas, beta, svs] = cuSVMTrain(2 + y / 100, X, C, gamma, 0.5);
assert(size(svs), [0 4]);
assert(cuSVMPredict(test, svs, alphas, beta, gamma, 1), repmat(2, 70, 1), 0.02);
end

function rows = load_rows(file)
[rows, ~] = gbload(file, 'sparse');
end

function values = decide(rows, svs, alphas, beta, gamma)
rows = double(rows);
svs = double(svs);
distances = sum(rows .^ 2, 2) + sum(svs .^ 2, 2)' - 2 * rows * svs';
values = exp(-gamma * distances) * double(alphas) + double(beta);
end

function coefficients = spread(alphas, svs, train)
[found, places] = ismember(svs, train, 'rows');
assert(all(found));
coefficients = zeros(size(train, 1), 1);
coefficients(places) = alphas;
end

% The KKT conditions, where a row's loss is positive on the wrong side of its margin.
function expect_optimal(coefficients, loss, C, tolerance)
assert(abs(sum(coefficients)) < 1e-4 && all(abs(coefficients) <= C));
assert(all(loss(abs(coefficients) < C) < 1.1 * tolerance));
assert(all(loss(coefficients ~= 0) > -1.1 * tolerance));
end
