function values = random_array(sizes, type, is_complex)
values = randn(sizes, type);
if is_complex
    values = complex(values, randn(sizes, type));
end
end
