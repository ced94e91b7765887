function P = part(G, varargin)
% G(...), which within a method would index the object itself.
P = subsref(G, struct('type', '()', 'subs', {varargin}));
end
