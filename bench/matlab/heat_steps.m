function U = heat_steps(U, steps)
% HEAT_STEPS  Explicit steps of the heat equation, with U's border held fixed.
%   U is an ordinary matrix or a gbArray. See also script_speedups.
rate = 0.2;
for step = 1:steps
    inner = U(2:end - 1, 2:end - 1);
    around = U(1:end - 2, 2:end - 1) + U(3:end, 2:end - 1) + U(2:end - 1, 1:end - 2) + U(2:end - 1, 3:end);
    U(2:end - 1, 2:end - 1) = inner + rate * (around - 4 * inner);
end
end
