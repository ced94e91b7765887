function check_memory(used_mib, slack_mib)
% Memory stays flat over 1000 calls, half of them failing.
n = 256;
A = rand(n);
Z = complex(A, A');
y = sign(A(:, 1) - 0.5);
good = {@() gbmtimes(A, A), @() gbplus(Z, A), @() gbfft(A), @() gather(gbArray(Z) * Z), ...
        @() ifft(fft(gbArray(A)) + A), @() 2 * gbArray(A), @() cuSVMTrain(y, A, 1, 0.01, []), ...
        @() cuSVMPredict(A, A, y, 0, 1, 0)};
bad = bad_calls(n);
% Running out of memory frees the library's kept buffers, so both readings follow the same calls.
call_in_turn(good, bad, 391:500);
before = used_mib();
call_in_turn(good, bad, 1:500);
after = used_mib();
fprintf('%.2f MiB in use before 1000 calls, and %.2f MiB after\n', before, after);
assert(after - before <= slack_mib);
assert(held_arrays(), 1);
end

function call_in_turn(good, bad, rounds)
for i = rounds
    result = good{mod(i, numel(good)) + 1}();
    expect_error(bad{mod(i, size(bad, 1)) + 1, :});
end
end
