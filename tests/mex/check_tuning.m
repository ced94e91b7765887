function check_tuning()
y = mod(0:89, 3)' * 2 + 1;
X = randn(90, 3) + y / 3;
[best, grid, model] = gbsvmtune(y, X, '-v 3 -e 1e-6 -w3 2', 'c', [8 0.5], 'gamma', [0 0.1 4]);
assert({grid.c, grid.gamma}, {[0.5 8], [0.1 1 / 3 4]});
for i = 1:2
    for j = 1:3
        text = sprintf('-e 1e-6 -w3 2 -c %.17g -g %.17g', grid.c(i), grid.gamma(j));
        assert(grid.score(i, j), gbsvmtrain(y, X, [text ' -v 3']), 1e-9);
        if grid.c(i) == best.c && grid.gamma(j) == best.gamma
            assert(model, gbsvmtrain(y, X, text));
        end
    end
end
assert(best.score == max(grid.score(:)) && best.on_edge && ~any(grid.stopped_short(:)));

[~, grid] = gbsvmtune(y(1:15), sparse(X(1:15, :)), 'balanced', true);
assert(size(grid.score), [11 10]);

% Scaling makes the units of the features immaterial.
target = X * [1; 2; -1];
[best, grid, model] = gbsvmtune(target, 1000 * X + 5, '-s 3 -t 0 -c 100', 'epsilon', [0.01 3], ...
                                'scale', true);
assert(size(grid.score), [1 1 2]);
assert(best.epsilon == 0.01 && best.score < 1e-3);
assert(gbsvmpredict([], best.scale(1000 * X + 5), model), target, 0.02);

expect_error('invalidInput', @() gbsvmtune(y, X, 'cost', 1), 'the names are');
expect_error('invalidInput', @() gbsvmtune(y, X, 'c', 1:300), '1 to 256 values');
expect_error('invalidInput', @() gbsvmtune(y, X, 'epsilon', [1 2]), 'only regression');
end
