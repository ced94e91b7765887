function check_errors()
calls = bad_calls(6);
for i = 1:size(calls, 1)
    expect_error(calls{i, :});
    assert(held_arrays(), 1);
    assert(gather(gbArray([1 2]) * [3; 4]), 11);
end
end
