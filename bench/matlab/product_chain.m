function product_chain(n, seconds)
% PRODUCT_CHAIN  Time ten chained single products, built in and on arrays that stay on the card.
%   PRODUCT_CHAIN(N, SECONDS) multiplies N x N matrices (5000), and samples each
%   side for SECONDS (2). The GPU's time includes the uploads and the gather.
%
%   See also paper_experiment, gbArray.
if nargin < 1
    n = 5000;
end
if nargin < 2
    seconds = 2;
end
require_gpu('product_chain');
A = 2 * rand(n, 'single') - 1;
B = (2 * rand(n, 'single') - 1) * sqrt(3 / n);  % keeps the product's entries near 1
probe = cos((1:n)');
expected = probe;
wide = double(B);
for i = 1:10
    expected = wide * expected;
end
expected = double(A) * expected;
check = @(C) verdict(relative_error(double(C) * probe, expected), 1e-4);

cpu = measure(@() chain(A, B), check, seconds);
gpu = measure(@() gather(chain(gbArray(A), gbArray(B))), check, seconds);
if ~strcmp(cpu.status, 'ok') || ~strcmp(gpu.status, 'ok')
    error('gpubench:wrong', 'product_chain: the errors are %g and %g', cpu.error, gpu.error);
end
fprintf('10 chained products of %d x %d: built in %.4g ms, gbArray %.4g ms, speedup %.3g\n', ...
        n, n, 1e3 * cpu.seconds, 1e3 * gpu.seconds, cpu.seconds / gpu.seconds);
end

function C = chain(C, B)
for i = 1:10
    C = C * B;
end
end
