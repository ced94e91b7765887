function x = conjugate_gradients(A, b, tolerance)
% CONJUGATE_GRADIENTS  Solve A * x = b, until the residual is within TOLERANCE of norm(b).
%   A and b are ordinary arrays or gbArrays. See also script_speedups.
x = zeros(size(b), 'like', b);
r = b;
p = r;
rho = r' * r;
goal = tolerance ^ 2 * rho;
for step = 1:numel(b)
    if rho <= goal
        break
    end
    q = A * p;
    alpha = rho / (p' * q);
    x = x + alpha * p;
    r = r - alpha * q;
    previous = rho;
    rho = r' * r;
    p = r + (rho / previous) * p;
end
end
