function residuals = ridge_regression(X, y, penalty)
% RIDGE_REGRESSION  The residuals of a ridge fit of y to X's standardised columns.
%   X and y are ordinary arrays or gbArrays. See also script_speedups.
[rows, features] = size(X);
Z = X - mean(X);
Z = Z ./ sqrt(dot(Z, Z) / (rows - 1));
y = y - mean(y);
weights = (Z' * Z + penalty * eye(features)) \ (Z' * y);
residuals = y - Z * weights;
end
