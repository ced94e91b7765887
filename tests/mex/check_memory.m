function check_memory(used_mib, slack_mib, calls)
% Memory stays flat over so many calls, half of them failing.
n = 256;
A = rand(n);
Z = complex(A, A');
y = sign(A(:, 1) - 0.5);
good = {@() gbmtimes(A, A), @() gbplus(Z, A), @() gbfft(A), @() gather(gbArray(Z) * Z), ...
        @() ifft(fft(gbArray(A)) + A), @() 2 * gbArray(A), @() cuSVMTrain(y, A, 1, 0.01, []), ...
        @() cuSVMPredict(A, A, y, 0, 1, 0), @() sqrt(gbArray(A) - 0.5), @() max(gbArray(Z)', [], 2), ...
        @() gbArray(A) \ y, @() gbArray(sparse(diag(y))) * y, @() fft2([gbArray(A); y'], n, n), ...
        @() heat_steps(gbArray(A), 1)};
bad = bad_calls(n);
% Running out of memory frees the library's kept buffers, so both readings follow the same calls.
call_in_turn(good, bad, calls / 2 - 109:calls / 2);
before = used_mib();
call_in_turn(good, bad, 1:calls / 2);
after = used_mib();
fprintf('%.2f MiB in use before %d calls, and %.2f MiB after\n', before, calls, after);
assert(after - before <= slack_mib);
assert(held_arrays(), 1);
end

function call_in_turn(good, bad, rounds)
for i = rounds
    result = good{mod(i, numel(good)) + 1}();
    expect_error(bad{mod(i, size(bad, 1)) + 1, :});
end
end
