function check_arithmetic()
shapes = [1 1 1; 7 7 7; 64 64 64; 5 9 3; 1 33 1; 33 1 17; 1 9 40; 40 9 1; 1 1 5; 5 1 1; ...
          129 67 255; 1 3 5000; 0 3 4; 3 0 4; 3 4 0; 0 0 0; 1 0 1; 80 0 80];
for type = {'single', 'double'}
    for complexity = [0 1 0 1; 0 0 1 1]
        for shape = shapes'
            A = random_array(shape(1:2)', type{1}, complexity(1));
            B = random_array(shape(2:3)', type{1}, complexity(2));
            C = random_array(shape(1:2)', type{1}, complexity(2));
            for result = {gbmtimes(A, B), gbArray(A) * gbArray(B), gbArray(A) * B, A * gbArray(B)}
                expect_close(result{1}, A * B);
            end
            for result = {gbplus(A, C), gbArray(A) + gbArray(C), A + gbArray(C)}
                expect_close(result{1}, A + C);
            end
        end
        check_scaling(random_array([4 3 2], type{1}, complexity(1)), ...
                      random_array([1 1], 'double', complexity(2)));
    end
    A = randn(1201, 1003, type{1});  % large enough for staged transfers and huge pages
    expect_close(gbmtimes(A, A(1:1003, 1:999)), A * A(1:1003, 1:999));
    expect_close(gbplus(A, 1i * A), A + 1i * A);
end

A = random_array([9 7], 'single', true);
for left = {A, gbArray(A)}
    [C, fallback] = gbmtimes(left{1}, A', 'split32');
    expect_close(C, A * A');
    assert(ischar(fallback) && ~isempty(fallback));
end
if gbdevice().isGpu
    A = randn(3000, 'single');
    [C, fallback] = gbmtimes(gbArray(A), A, 'split32');
    expect_close(C, gather(gbArray(A) * A));
    assert(isempty(fallback) || ~isempty(strfind(fallback, 'this card')));
end

% Octave stores these without their elements.
expect_close(gbmtimes(eye(3), (1:3)'), (1:3)');
expect_close(gbplus(1:5000, zeros(1, 5000)), 1:5000);
assert(gbplus([Inf NaN 1], [1 1 -Inf]), [Inf NaN -Inf]);
% A single number does not narrow a double.
assert(gbmtimes(single(2), [pi pi]), [2 2] * pi);
assert(gbmtimes(single(2), pi), 2 * pi);
assert(gbmtimes(pi, single(2)), 2 * pi);

% Results are filled in place, so they must share nothing with operands or with each other.
A = zeros(100);
first = gbplus(A, ones(100));
second = gbplus(first, first);
assert([max(A(:)), max(first(:)), min(second(:))], [0 1 2]);
end

function check_scaling(A, s)
G = gbArray(A);
resident = gbArray(cast(s, class(A)));
for result = {gbmtimes(A, s), gbmtimes(s, A), G * s, s * G, s .* G, G * resident, resident * A}
    expect_close(result{1}, s * A);
end
expect_close(G / s, A / s);
expect_close(G ./ s, A / s);
expect_close(-G, -A);
expect_close(G - 3 * G, -2 * A);
end
