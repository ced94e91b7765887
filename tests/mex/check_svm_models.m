function check_svm_models()
y = mod(0:149, 3)' * 2 + 1;
X = randn(150, 4) + y / 3;
test = randn(40, 4) + 1;
kernels = {'-t 0', @(dots) dots
           '-t 1 -d 2 -g 0.5 -r 1 -h 0', @(dots) (0.5 * dots + 1) .^ 2
           '-t 3 -g 0.01 -r -1 -w3 2', @(dots) tanh(0.01 * dots - 1)};
for i = 1:size(kernels, 1)
    model = gbsvmtrain(y, X, kernels{i, 1});
    assert(model.Label, [1; 3; 5]);
    assert(issparse(model.SVs) && isequal(model.SVs, X(model.sv_indices, :)));
    K = kernels{i, 2}(test * full(model.SVs)');
    pair = 1:sum(model.nSV(1:2));
    for rows = {test, single(test), sparse(test)}
        [labels, scores, values] = gbsvmpredict([], rows{1}, model);
        assert(values(:, 1), K(:, pair) * model.sv_coef(pair, 1) - model.rho(1), 1e-4);
        assert(all(labels(all(values(:, 1:2) > 0, 2)) == 1) && isempty(scores));
    end
end

model = gbsvmtrain(y, single(X), '-b 1 -q');
assert(model.Parameters, [0; 2; 3; 0.25; 0]);
assert(fieldnames(model)', {'Parameters', 'nr_class', 'totalSV', 'rho', 'Label', 'sv_indices', ...
                            'ProbA', 'ProbB', 'nSV', 'sv_coef', 'SVs'});
[labels, scores, chances] = gbsvmpredict(y, X, model, '-b 1');
[~, likeliest] = max(chances, [], 2);
assert(labels, model.Label(likeliest));
assert(sum(chances, 2), ones(150, 1), 1e-9);
assert(scores(1), 100 * mean(labels == y));
assert(gbsvmtrain(y, X + 9 * y, '-v 3 -b 1'), 100);
assert(gbsvmpredict([], X(:, 1:3), model), gbsvmpredict([], [X(:, 1:3), 0 * y], model));

% A line through the origin is fitted to within the tube.
model = gbsvmtrain(X * [1; 2; 0; -1], sparse(X), '-s 3 -t 0 -c 100 -p 0.01 -b 1');
assert(model.sv_coef' * model.SVs, [1 2 0 -1], 0.02);
assert(isempty(model.Label) && model.ProbA < 0.02);
assert(gbsvmpredict([], test, model, '-b 1'), test * [1; 2; 0; -1], 0.1);

lone = struct('Parameters', [0; 2; 3; 1; 0], 'rho', [], 'Label', 7, 'nSV', 0, 'sv_coef', [], ...
              'SVs', sparse(0, 0));
assert(gbsvmpredict([], test, lone), repmat(7, 40, 1));
end
